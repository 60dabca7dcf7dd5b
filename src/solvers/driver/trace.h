/* The trace: a line an iteration, in columns that gnuplot reads. */
#ifndef RO_SOLVERS_DRIVER_TRACE_H
#define RO_SOLVERS_DRIVER_TRACE_H

#include <riemopt/solver.h>
#include <stdio.h>

ro_status ro_trace_open(FILE **trace, const char *path, const char *solver);

/* The line reaches the file at once, so that a running solve can be plotted. */
ro_status ro_trace_write(FILE *trace, const char *path, const ro_result *r);

#endif

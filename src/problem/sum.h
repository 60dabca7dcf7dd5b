/* Calling a problem's callbacks: over threads, and over the ranks of a cluster. */
#ifndef RO_PROBLEM_SUM_H
#define RO_PROBLEM_SUM_H

#include "problem/problem.h"

/* The status for what a callback returned. A message that it set by ro_fail is kept. */
#define RO_CALL(p, name, call) (ro_forget_error(p), ro_verdict(p, name, call))
void ro_forget_error(const ro_problem *p);
ro_status ro_verdict(const ro_problem *p, const char *callback, int returned);

/* The size of a gradient or a Hessian product, as the callbacks give it. */
size_t ro_raw_size(const ro_problem *p);

ro_batch ro_batch_of(ro_terms terms, const ro_point *x, ro_workspace *w);

/* Sums over the batch. With u NULL: the cost, and the gradient unless `out` is NULL. Otherwise
 * the Hessian applied to u. */
ro_status ro_sum_terms(const ro_problem *p, const ro_batch *b, const double *u, double *cost,
                       double *out);

#endif

/* Work on many samples, over threads, with one error. */
#ifndef DEMOS_CLI_PARALLEL_H
#define DEMOS_CLI_PARALLEL_H

#include "cli/report.h"

typedef ro_status (*sample_fn)(size_t index, void *data);

/* Calls `fn` on each index below `count`, under a progress bar. Returns the failure of the lowest
 * index that has one. */
ro_status for_each_sample(const char *label, size_t count, sample_fn fn, void *data);

#endif

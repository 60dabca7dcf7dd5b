/* Running under an MPI launcher, where each process, or rank, holds a shard of the samples. In a
 * lone process these calls do nothing.
 *
 * A rank that fails on its own just returns to main, and ranks_exit tells the others at their next
 * ranks_meet. So every call that the ranks make together comes right after a ranks_meet. */
#ifndef DEMOS_COMPARE_RANKS_H
#define DEMOS_COMPARE_RANKS_H

#include "io/array.h"

/* Starts MPI if a launcher started several processes, and sets the shard of `request`. With
 * RIEMOPT_MPI=off in the environment, a process is always a lone one. */
ro_status ranks_begin(read_request *request);

/* In its place, for a program whose ranks cannot share its work. */
ro_status ranks_refuse(void);

/* Fails unless every rank sees the same bytes in its file or folder. It meets first.
 * NULL stands for no file. */
ro_status ranks_compare_input(const char *path);

/* NULL in a lone process. */
const ro_cluster *ranks_cluster(void);

/* The rank that prints and writes. */
bool is_first_rank(void);

/* Waits for the others. Fails if one of them has. */
ro_status ranks_meet(void);

/* These meet first. Each replaces its values by their sums, or its truth by any rank's. */
ro_status ranks_sum(size_t count, double *values);
ro_status ranks_any(bool *truth);

/* exit_status for the job, which the first rank reports. */
int ranks_exit(ro_status status);

#endif

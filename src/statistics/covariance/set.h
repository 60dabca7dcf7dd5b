/* The arguments that the functions on covariances share, and their loop over threads. */
#ifndef RO_STATISTICS_COVARIANCE_SET_H
#define RO_STATISTICS_COVARIANCE_SET_H

#include "base/status.h"
#include "linalg/matrix.h"

#include <riemopt/covariance.h>

/* `count` matrices of one shape, one after another. */
typedef struct {
    ro_mat first;
    size_t count;
} ro_matrix_set;

/* Checks the sizes, and that there are values unless `count` is 0. */
ro_status ro_matrix_set_of(ro_matrix_set *set, bool is_complex, size_t count, size_t rows,
                           size_t cols, const double *values, const char *name);

static inline ro_mat ro_matrix_set_at(const ro_matrix_set *set, size_t index)
{
    return ro_mat_block(set->first, index * set->first.rows, 0, set->first.rows, set->first.cols);
}

/* Calls fn on each index, for about `flops` each, with `scratch` doubles that are freed after each
 * call. A failure is blamed on "name index". */
typedef ro_status ro_matrix_fn(const void *context, size_t index, ro_arena *a);
ro_status ro_matrix_set_each(const ro_matrix_set *set, const char *name, size_t flops,
                             size_t scratch, ro_matrix_fn *fn, const void *context);

/* Names the first entry that is not finite, and its matrix. */
ro_status ro_matrix_set_check_finite(const ro_matrix_set *set);

#endif

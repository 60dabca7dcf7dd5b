/* Manifolds of arrays with positive entries. */
#ifndef RO_MANIFOLDS_POSITIVE_H
#define RO_MANIFOLDS_POSITIVE_H

#include "geometry/stand_in.h"
#include "manifolds/shape.h"

/* i runs over the entries of the point x. */
#define EACH_ENTRY(i, x)                                                                           \
    for (size_t i = 0, end_ = (x)->manifold->sizes.point_size; (i) < end_; (i)++)

/* Names the first entry that is not positive. As a `factor`, it also refuses a step whose end
 * underflows. */
ro_status ro_positive_factor(const ro_manifold *m, const double *x, double *factors,
                             ro_workspace *w);

/* As a `project_point`: z itself if it is positive, since no point is nearest to any other. */
ro_status ro_positive_project_point(const ro_manifold *m, const double *z, double *x,
                                    ro_workspace *w);

/* x log(y / x), entry by entry, with all its digits when y is near x. */
ro_status ro_positive_log(const ro_point *x, const ro_point *y, double *u, ro_workspace *w);

/* The operations that Fisher's metric, sum u v / x, gives to any affine set of positive arrays.
 * They need only its `project`, which must work in place. */
ro_manifold_ops ro_fisher_operations(void);

/* Adds the batched entries, for operations that take a matrix's rows as so many points. */
void ro_positive_add_many(ro_manifold_ops *ops, bool has_sum);

/* y = x exp(u / x), each row scaled to sum to 1. */
void ro_fisher_step(const ro_point *x, const double *u, double *y);

/* Scales the rows and columns of a positive square matrix to sums of 1. */
ro_status ro_balance(ro_mat Y, ro_arena *a);

extern const ro_stand_ins ro_positive_stand_ins, ro_simplex_stand_ins,
    ro_doubly_stochastic_stand_ins;

/* Refuses a sum that is not 1, as that of "`line` `index`", or of all entries if `line` is NULL. */
ro_status ro_check_unit_sum(double sum, const char *line, size_t index);

static inline double ro_sum_terms(size_t n, const double *x)
{
    double sums[4] = {0}; /* four chains, so that no addition waits for the last */
    size_t i = 0;
    for (; i + 4 <= n; i += 4)
        for (size_t k = 0; k < 4; k++)
            sums[k] += x[i + k];
    for (; i < n; i++)
        sums[0] += x[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

#endif

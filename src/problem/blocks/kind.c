/* A kind of block, checked and copied; and the losses. */
#include "problem/blocks/blocks.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH_DOUBLES = 1 << 15 }; /* the Jacobians of a batch stay in the second cache */

/* Of an information matrix scaled to a unit diagonal: what printing it with six digits explains. */
static const double information_tolerance = 1e-5;

double ro_huber_loss(double s, double scale, double *slope)
{
    const double norm = sqrt(s);
    *slope = norm > scale ? scale / norm : 1;
    return norm > scale ? scale * (2 * norm - scale) : s;
}

double ro_cauchy_loss(double s, double scale, double *slope)
{
    const double ratio = s / scale / scale;
    *slope = 1 / (1 + ratio);
    return scale * scale * log1p(ratio);
}

static ro_status check_fields(const ro_block_kind *k)
{
    if (!k->block == !k->batch)
        return ro_fail(RO_BAD_ARGUMENT, "set exactly one of the callbacks `block` and `batch`");
    if (k->flags & ~(unsigned)(RO_REENTRANT | RO_COST_ONLY))
        return ro_fail(RO_BAD_ARGUMENT, "flags is %#x: it may have RO_REENTRANT and RO_COST_ONLY",
                       k->flags);
    if (k->arity == 0 || k->arity > RO_MOST_ARITY)
        return ro_fail(RO_BAD_ARGUMENT, "arity is %zu: it is from 1 to %d", k->arity,
                       RO_MOST_ARITY);
    RO_TRY(ro_blame("residuals", ro_check_shape(k->residuals, k->information ? k->residuals : 1)));
    if (k->count > RO_MOST_ENTRIES)
        return ro_fail(RO_BAD_ARGUMENT, "count is %zu, over %zu", k->count, RO_MOST_ENTRIES);
    if (k->count && !k->factors)
        return ro_fail(RO_BAD_ARGUMENT, "factors is NULL");
    if (k->loss && !(k->loss_scale > 0 && k->loss_scale < INFINITY))
        return ro_fail(RO_BAD_ARGUMENT, "loss_scale is %g: a loss needs one above 0",
                       k->loss_scale);
    return RO_OK;
}

static ro_status check_block(const ro_block_kind *k, size_t index, const ro_block_factors *all)
{
    for (size_t s = 0; s < k->arity; s++) {
        const size_t factor = k->factors[index * k->arity + s];
        if (factor >= all->count)
            return ro_fail(RO_BAD_ARGUMENT, "there is no factor %zu: the manifold has %zu", factor,
                           all->count);
        const ro_manifold_sizes *own = ro_factor_sizes(&all->list[factor]);
        const ro_manifold_sizes *first = ro_factor_sizes(&all->list[k->factors[s]]);
        if (own->dimension != first->dimension || own->point_size != first->point_size ||
            own->ambient_size != first->ambient_size)
            return ro_fail(RO_BAD_ARGUMENT,
                           "factor %zu differs in size from factor %zu, which block 0 has there",
                           factor, k->factors[s]);
    }
    if (k->weights && !(k->weights[index] >= 0 && k->weights[index] < INFINITY))
        return ro_fail(RO_BAD_ARGUMENT, "the weight is %g: it is finite and not negative",
                       k->weights[index]);
    return RO_OK;
}

/* A = a W with W^T W = A, for a symmetric A with a diagonal of ones and zeros. */
static bool take_root(ro_mat A, ro_arena *a)
{
    const ro_mat L = ro_mat_clone(a, A);
    if (ro_mat_cholesky(L)) {
        ro_mat_copy(ro_adj(L), A);
        return true;
    }
    double *values = ro_arena_take(a, A.rows);
    if (!ro_mat_eigh(A, values, a) || values[0] < -information_tolerance)
        return false;
    for (size_t i = 0; i < A.rows; i++)
        values[i] = sqrt(fmax(values[i], 0));
    ro_mat_scale_rows(values, A, A);
    return true;
}

/* The residuals may have any units, so the matrix is judged with its diagonal scaled to 1. */
static ro_status replace_by_root(ro_mat A, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const size_t n = A.rows;
    RO_TRY(ro_blame("the information matrix", ro_check_finite(n * n, A.v)));
    double *unit = ro_arena_take(a, n);
    for (size_t i = 0; i < n; i++)
        unit[i] = sqrt(fabs(A.v[i * n + i]));
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            A.v[i * n + j] = A.v[i * n + j] == 0 ? 0 : A.v[i * n + j] / unit[i] / unit[j];
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            if (fabs(A.v[i * n + j] - A.v[j * n + i]) > information_tolerance)
                return ro_fail(RO_BAD_ARGUMENT,
                               "the information matrix is not symmetric at (%zu, %zu)", i, j);
    ro_mat_sym(A);
    if (!take_root(A, a))
        return ro_fail(RO_BAD_ARGUMENT, "the information matrix is not positive semidefinite");
    ro_mat_scale_cols(A, unit, A);
    return RO_OK;
}

static ro_status take_roots(const ro_block_kind *k)
{
    const size_t n = k->residuals;
    ro_arena a;
    if (!ro_arena_init(&a, ro_mat_scratch(RO_REAL, n, n) + n * (n + 2) + 32))
        return ro_no_memory();
    ro_status status = RO_OK;
    for (size_t i = 0; i < k->count && status == RO_OK; i++)
        status = ro_blame_at("block", i,
                             replace_by_root(ro_mat_real(k->information + i * n * n, n, n), &a));
    ro_arena_free(&a);
    return status;
}

/* With slack for the kernels. */
static void *copy_of(const void *values, size_t count, size_t size)
{
    void *copy = values ? calloc(count + RO_PANEL_SLACK, size) : NULL;
    return copy ? memcpy(copy, values, count * size) : NULL;
}

static void measure(ro_kind *kind, const ro_block_factors *all)
{
    const ro_block_kind *k = &kind->given;
    size_t values = 0;
    for (size_t s = 0; s < k->arity; s++) {
        const ro_manifold_sizes *sizes = ro_factor_sizes(&all->list[k->factors[s]]);
        kind->slots[s].point_size = sizes->point_size;
        kind->slots[s].ambient_size = sizes->ambient_size;
        kind->slots[s].coordinate = kind->dimension;
        kind->slots[s].dimension = sizes->dimension;
        kind->dimension += sizes->dimension;
        values += sizes->point_size;
        kind->ambient_size += sizes->ambient_size;
    }
    /* Gathered values, Jacobians in both coordinates, and the residuals of differences. */
    const size_t block = values + k->residuals * (kind->ambient_size + 2 * kind->dimension + 6);
    kind->batch_size = ro_min(BATCH_DOUBLES / ro_max(block, ro_products_size(kind, RO_NORMALS)) + 1,
                              RO_BLOCK_BATCH);
    kind->scratch = kind->batch_size * block + (3 * k->arity + 12) * RO_ARENA_ALIGNMENT +
                    k->scratch + all->scratch;
}

static ro_status copy(ro_kind *kind, const ro_block_kind *given, const ro_block_factors *all)
{
    RO_TRY(check_fields(given));
    if (given->count == 0)
        return RO_OK;
    for (size_t i = 0; i < given->count; i++)
        RO_TRY(ro_blame_at("block", i, check_block(given, i, all)));
    ro_block_kind *k = &kind->given;
    k->factors = copy_of(given->factors, k->count, k->arity * sizeof(size_t));
    k->weights = copy_of(given->weights, k->count, sizeof(double));
    k->information =
        copy_of(given->information, k->count, k->residuals * k->residuals * sizeof(double));
    if (!k->factors || !k->weights != !given->weights || !k->information != !given->information)
        return ro_no_memory();
    measure(kind, all);
    return k->information ? take_roots(k) : RO_OK;
}

ro_status ro_kind_init(ro_kind *kind, size_t index, const ro_block_kind *given,
                       const ro_block_factors *factors)
{
    *kind = (ro_kind){.given = *given};
    kind->given.factors = NULL;
    kind->given.weights = kind->given.information = NULL;
    if (given->name)
        snprintf(kind->name, sizeof kind->name, "%s", given->name);
    else
        snprintf(kind->name, sizeof kind->name, "kind %zu", index);
    return ro_blame(kind->name, copy(kind, given, factors));
}

void ro_kind_free(ro_kind *kind)
{
    free((void *)kind->given.factors);
    free((void *)kind->given.weights);
    free((void *)kind->given.information);
}

#include "mean/definite.h"

#include "cli/memory.h"
#include "cli/parallel.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static ro_status blame_sample(const sample_set *s, size_t index, ro_status status)
{
    const size_t number = s->data.first + index;
    if (status == RO_OK || s->files.count)
        return blame(s->files.count ? s->files.items[number] : "", status);
    return FAIL(status, "sample %zu (counting from 0): %s", number, ro_last_error());
}

static ro_status symmetrize_sample(size_t index, void *data)
{
    const sample_set *s = data;
    const array *a = &s->data;
    ro_status status = ro_covariance_symmetrize(a->shape[1], a->is_complex,
                                                a->values + index * array_sample_size(a));
    if (status != RO_OK)
        status = FAIL(status, "%s; add --upper if it is a triangle, or --images if an image",
                      ro_last_error());
    return blame_sample(s, index, status);
}

static ro_status diagnose(const array *a, ro_diagnosis *d, double *basis)
{
    const double epsilon = a->stored.kind == 'f' && a->stored.size < 8 ? FLT_EPSILON : 0;
    return ro_covariance_diagnose(a->shape[1], a->is_complex, a->shape[0], a->values, epsilon, d,
                                  basis);
}

/* Shrinkage would invent variance in a shared null space, and blur the small variances beside it.
 */
static ro_status advise(const ro_diagnosis *d, size_t n, const sample_set *s)
{
    if (d->defect == RO_DEFECT_NONE)
        return RO_OK;
    if (d->defect == RO_DEFECT_SHARED_NULL_SPACE)
        return FAIL(
            RO_NOT_ON_MANIFOLD,
            "the matrices are singular, so not positive definite: all have rank %zu of %zu and one "
            "null "
            "space, as after an average reference. --reduce works in the rest, and loses nothing",
            d->shared_rank, n);
    if (d->defect == RO_DEFECT_NO_VARIANCE)
        ro_fail(RO_NOT_ON_MANIFOLD, "the matrix is not positive definite, and nothing makes it so, "
                                    "as its trace is not positive. Leave it out");
    else if (d->defect == RO_DEFECT_NEGATIVE_EIGENVALUE)
        ro_fail(RO_NOT_ON_MANIFOLD,
                "the matrix is not positive definite: it has a negative eigenvalue. If it is a "
                "covariance, save it with more digits, or estimate it again with --series");
    else
        ro_fail(RO_NOT_ON_MANIFOLD,
                "the matrix is singular, so not positive definite: it has rank %zu where the set "
                "spans %zu, as from too few "
                "observations. --series shrinks each covariance by the amount that its time series "
                "calls for. Without the series, try amounts of --shrinkage%s",
                d->rank, d->shared_rank, d->shared_rank < n ? ", after --reduce" : "");
    return blame_sample(s, d->index, RO_NOT_ON_MANIFOLD);
}

/* Whether a null space is shared shows only in all the ranks' matrices together. */
static ro_status check_definite(sample_set *s)
{
    ro_diagnosis d;
    TRY(diagnose(&s->data, &d, NULL));
    if (d.defect > RO_DEFECT_OWN_NULL_SPACE || !ranks_cluster())
        return advise(&d, s->data.shape[1], s);
    bool singular = d.defect != RO_DEFECT_NONE;
    TRY(ranks_any(&singular));
    if (!singular)
        return RO_OK;
    TRY(join_shards(&s->data));
    TRY(diagnose(&s->data, &d, NULL));
    return advise(&d, s->data.shape[1], s);
}

static ro_status find_basis(conditioning *c, sample_set *s)
{
    array *a = &s->data;
    const size_t n = c->n, parts = a->is_complex ? 2 : 1;
    TRY(resize_numbers(&c->basis, 2 * array_sample_size(a)));
    TRY(join_shards(a));
    ro_diagnosis d;
    TRY(diagnose(a, &d, c->basis));
    array_keep_shard(a, &s->request);
    c->rank = d.shared_rank;
    double *adjoint = c->basis + c->rank * n * parts;
    for (size_t i = 0; i < c->rank; i++)
        for (size_t j = 0; j < n; j++)
            for (size_t p = 0; p < parts; p++)
                adjoint[(j * c->rank + i) * parts + p] =
                    (p ? -1 : 1) * c->basis[(i * n + j) * parts + p];
    note("the matrices span %zu of their %zu dimensions", c->rank, n);
    return RO_OK;
}

/* out_i = B A_i B^H */
static ro_status transform(const array *a, size_t rows, const double *b, array *out)
{
    *out = *a;
    out->shape[1] = out->shape[2] = rows;
    out->values = NULL;
    TRY(array_allocate(out));
    if (rows == a->shape[1]) {
        memcpy(out->values, a->values, array_size(a) * sizeof *a->values);
        return RO_OK;
    }
    return ro_covariance_transform(a->shape[1], a->is_complex, a->shape[0], a->values, rows, b,
                                   out->values);
}

ro_status make_definite(conditioning *c, sample_set *s)
{
    array *a = &s->data;
    TRY(for_each_sample("checking", a->shape[0], symmetrize_sample, s));
    if (!c->n) {
        c->n = c->rank = a->shape[1];
        TRY(c->reduce ? find_basis(c, s) : RO_OK);
    }
    if (c->rank < c->n) {
        array whole = *a;
        const ro_status status = transform(&whole, c->rank, c->basis, a);
        array_free(&whole);
        TRY(status);
    }
    if (c->shrinkage > 0) {
        TRY(ro_covariance_shrink(c->rank, a->is_complex, a->shape[0], a->values, c->shrinkage));
        a->stored.size = sizeof(double); /* what is added to the diagonal is not rounding */
    }
    return check_definite(s);
}

ro_status restore_order(const conditioning *c, const array *stack, array *restored)
{
    const size_t adjoint = c->rank * c->n * (stack->is_complex ? 2 : 1);
    return transform(stack, c->n, c->basis ? c->basis + adjoint : NULL, restored);
}

/* Sets of points, and the sums of the Fréchet mean and median, a block of logarithms at a time. */
#include "geometry/point_set.h"

#include "linalg/matrix.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    ro_many all;
    const char *name;
} checking;

static ro_status check_block(void *context, size_t first, size_t count, ro_workspace *w)
{
    const checking *c = context;
    const ro_many block = ro_many_slice(&c->all, first, count);
    return ro_many_prepare(&block, c->name, first, w);
}

ro_status ro_point_set_wrap(ro_checked_points *set, const ro_manifold *m, size_t count,
                            const double *values, const char *name, ro_workspace *w)
{
    const ro_point first = {m, (double *)values, ro_doubles(count * m->sizes.factors_size)};
    *set = (ro_checked_points){m, count, ro_points_from(&first)};
    if (!first.factors)
        return ro_no_memory();
    return ro_run_blocks(m, count, check_block, &(checking){{m, count, .x = set->points}, name}, w);
}

void ro_point_set_free(ro_checked_points *set)
{
    free(set->points.factors.values);
}

static ro_status create(void **created, const ro_manifold *m, size_t count, const double *points,
                        const double *weights, ro_workspace *w)
{
    RO_TRY(ro_manifold_require(m, RO_HAS_LOG));
    ro_log_sums *c = *created = calloc(1, sizeof *c);
    if (!c)
        return ro_no_memory();
    c->weights = weights;
    RO_TRY(ro_point_set_wrap(&c->set, m, count, points, "sample", w));
    return ro_thread_pool_create(&c->pool, ro_workspace_threads(w), ro_block_scratch(m),
                                 m->sizes.tangent_size + RO_CHORD_PULL);
}

static void destroy(void *created)
{
    ro_log_sums *c = created;
    ro_point_set_free(&c->set);
    ro_thread_pool_destroy(c->pool);
    free(c);
}

/* Moves x by a share of the way to a. Under negative curvature a long step magnifies the rounding
 * of its direction, so it goes in legs, and each is aimed anew. */
static void pull(ro_point *x, const ro_point *a, double share, ro_workspace *w)
{
    enum { MOST_LEGS = 8, LONGEST_LEG = 4 /* in units of the scale */ };
    RO_ARENA_FRAME(&w->arena);
    const ro_manifold *m = x->manifold;
    ro_point moved = ro_point_scratch(m, w);
    double *u = ro_scratch(w, m->sizes.tangent_size);
    for (int legs = MOST_LEGS; share > 0 && ro_point_log(x, a, u, w) == RO_OK; legs--) {
        const double safe = LONGEST_LEG * ro_point_scale(x, w) / ro_point_norm(x, u, w);
        const double t = fmin(share, fmax(safe, share / legs));
        ro_vec_scale(m->sizes.tangent_size, t, u, u);
        if ((m->ops.exp ? ro_point_exp : ro_point_retract)(x, u, &moved, w) != RO_OK)
            return;
        ro_point_copy(&moved, x);
        share = t < share ? (share - t) / (1 - t) : 0;
    }
}

/* The inductive mean of some of the points: each pulls x toward it by its share of the weight so
 * far. It leaves the points themselves, where another one may be on the cut locus. */
static ro_status estimate(void *created, double *out, ro_workspace *w)
{
    enum { MOST_POINTS = 32 };
    const ro_log_sums *c = created;
    const ro_manifold *m = c->set.manifold;
    RO_ARENA_FRAME(&w->arena);
    ro_point x = ro_point_scratch(m, w);
    double seen = 0;
    for (size_t i = 0, skip = c->set.count / MOST_POINTS; i < c->set.count; i++) {
        if (c->weights[i] == 0)
            continue;
        const ro_point a = ro_point_set_at(&c->set, i);
        if (seen == 0)
            ro_point_copy(&a, &x);
        else
            pull(&x, &a, c->weights[i] / (seen + c->weights[i]), w);
        seen += c->weights[i];
        i += skip;
    }
    ro_vec_copy(m->sizes.point_size, x.values, out);
    return RO_OK;
}

/* The most terms from the k-th that lie one after another and have weight, up to `most`. */
static size_t count_consecutive(const ro_log_sums *c, size_t k, size_t most)
{
    const size_t *indices = c->batch->indices, first = ro_batch_index(c->batch, k);
    size_t count = 0;
    while (count < most && (!indices || indices[k + count] == first + count) &&
           c->weights[first + count] != 0)
        count++;
    return count;
}

/* sum holds the gradient, the cost, and the weight held at x. */
static ro_status add_block(const ro_log_sums *c, size_t first, size_t count, double *sum,
                           ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_manifold *m = c->set.manifold;
    const size_t size = m->sizes.tangent_size;
    const ro_point a = ro_point_set_at(&c->set, first);
    const ro_strided logs = {ro_scratch(w, count * size), size};
    double *terms =
        ro_scratch(w, count); /* the squared lengths, and then the factors of the logs */
    ro_many b = {m, count, ro_point_repeated(c->batch->point), ro_points_from(&a), .out = logs};
    RO_TRY(ro_many_run_named(RO_OP_LOG, &b, "sample", first, w));
    b.in[0] = b.in[1] = logs;
    b.out = (ro_strided){terms, 1};
    RO_TRY(ro_many_run_named(RO_OP_INNER, &b, "sample", first, w));
    const double *weights = c->weights + first;
    const bool median = !isnan(c->radius);
    if (!median)
        sum[size] += ro_vec_dot(count, weights, terms) / 2;
    for (size_t i = 0; median && i < count; i++) {
        const bool in_range = terms[i] > 1e-280 && terms[i] < 1e280;
        const double length =
            in_range ? sqrt(terms[i]) : ro_point_norm(c->batch->point, ro_item(logs, i), w);
        sum[size] += weights[i] * length;
        sum[size + 1] += length <= c->radius ? weights[i] : 0;
        terms[i] = length <= c->radius ? 0 : weights[i] / length;
    }
    ro_mat_mul(-1, ro_mat_real(median ? terms : weights, 1, count),
               ro_mat_real(logs.values, count, size), 1, ro_mat_real(sum, 1, size));
    return RO_OK;
}

static ro_status sum_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const ro_log_sums *c = context;
    const size_t block = ro_block_count(c->set.manifold);
    for (size_t k = begin; k < end;) {
        const size_t count = count_consecutive(c, k, ro_min(block, end - k));
        if (count)
            RO_TRY(add_block(c, ro_batch_index(c->batch, k), count, sum, w));
        k += ro_max(count, 1);
    }
    return RO_OK;
}

static ro_status median(void *created, const ro_batch *b, double radius, double *cost, double *held,
                        double *grad)
{
    ro_log_sums *c = created;
    const ro_manifold *m = c->set.manifold;
    const size_t size = m->sizes.tangent_size;
    double *total = ro_scratch(b->workspace, size + 2);
    c->batch = b;
    c->radius = radius;
    const ro_job job = {sum_chunk, c, b->count, ro_block_grain(m), size + 2, total};
    RO_TRY(ro_thread_pool_run(c->pool, ro_workspace_threads(b->workspace), &job));
    *cost = total[size];
    *held = total[size + 1];
    if (grad)
        ro_vec_copy(size, total, grad);
    return RO_OK;
}

static ro_status sum(void *created, const ro_batch *b, double *cost, double *grad)
{
    return median(created, b, NAN, cost, &(double){0}, grad);
}

const ro_cloud_ops ro_cloud_by_log = {create, destroy, estimate, sum, NULL, median};

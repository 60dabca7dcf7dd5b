/* The sums of the Fréchet mean and median, one logarithm at a time. */
#include "geometry/cloud.h"

#include "geometry/thread_pool.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

ro_status ro_points_wrap(ro_points *points, const ro_manifold *m, size_t count,
                         const double *values, const char *name, ro_workspace *w)
{
    *points = (ro_points){m, values, ro_doubles(count * m->sizes.factors_size)};
    if (!points->factors)
        return ro_no_memory();
    for (size_t i = 0; i < count; i++) {
        RO_ARENA_FRAME(&w->arena);
        const ro_point kept = ro_points_at(points, i);
        ro_point x;
        RO_TRY(ro_blame_at(name, i, ro_point_wrap(&x, m, kept.values, w)));
        ro_vec_copy(m->sizes.factors_size, x.factors, kept.factors);
    }
    return RO_OK;
}

void ro_points_free(ro_points *points)
{
    free(points->factors);
}

ro_point ro_points_at(const ro_points *points, size_t index)
{
    const ro_manifold *m = points->manifold;
    return (ro_point){m, (double *)points->values + index * m->sizes.point_size,
                      points->factors + index * m->sizes.factors_size};
}

typedef struct {
    ro_points points;
    size_t count;
    const double *weights;
    ro_thread_pool *pool;
    const ro_batch *batch; /* of the sum in progress */
    double radius;         /* of the median; NaN for the mean */
} cloud;

static ro_status create(void **created, const ro_manifold *m, size_t count, const double *points,
                        const double *weights, ro_workspace *w)
{
    RO_TRY(ro_manifold_require(m, RO_HAS_LOG));
    cloud *c = *created = calloc(1, sizeof *c);
    if (!c)
        return ro_no_memory();
    c->count = count;
    c->weights = weights;
    RO_TRY(ro_points_wrap(&c->points, m, count, points, "sample", w));
    return ro_thread_pool_create(&c->pool, ro_workspace_threads(w), ro_workspace_size(m),
                                 m->sizes.tangent_size + 2);
}

static void destroy(void *created)
{
    cloud *c = created;
    ro_points_free(&c->points);
    ro_thread_pool_destroy(c->pool);
    free(c);
}

/* The inductive mean of some of the points: each pulls x toward it by its share of the weight so
 * far. It leaves the points themselves, where another one may be on the cut locus. */
static ro_status estimate(void *created, double *out, ro_workspace *w)
{
    enum { MOST_POINTS = 32 };
    const cloud *c = created;
    const ro_manifold *m = c->points.manifold;
    RO_ARENA_FRAME(&w->arena);
    ro_point x = ro_point_scratch(m, w), moved = ro_point_scratch(m, w);
    double *u = ro_scratch(w, m->sizes.tangent_size), seen = 0;
    for (size_t i = 0, skip = c->count / MOST_POINTS; i < c->count; i++) {
        if (c->weights[i] == 0)
            continue;
        const ro_point a = ro_points_at(&c->points, i);
        if (seen == 0) {
            ro_point_copy(&a, &x);
        } else if (ro_point_log(&x, &a, u, w) == RO_OK) {
            ro_vec_scale(m->sizes.tangent_size, c->weights[i] / (seen + c->weights[i]), u, u);
            if ((m->ops.exp ? ro_point_exp : ro_point_retract)(&x, u, &moved, w) == RO_OK)
                ro_point_copy(&moved, &x);
        }
        seen += c->weights[i];
        i += skip;
    }
    ro_vec_copy(m->sizes.point_size, x.values, out);
    return RO_OK;
}

/* sum holds the gradient, the cost, and the weight held at x. */
static ro_status sum_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const cloud *c = context;
    const ro_point *x = c->batch->point;
    const size_t size = x->manifold->sizes.tangent_size;
    double *u = ro_scratch(w, size);
    for (size_t k = begin; k < end; k++) {
        const size_t i = ro_batch_index(c->batch, k);
        const ro_point a = ro_points_at(&c->points, i);
        if (c->weights[i] == 0)
            continue;
        RO_TRY(ro_blame_at("sample", i, ro_point_log(x, &a, u, w)));
        const bool median = !isnan(c->radius);
        const double term = median ? ro_point_norm(x, u, w) : ro_point_inner(x, u, u, w) / 2;
        sum[size] += c->weights[i] * term;
        if (term <= c->radius)
            sum[size + 1] += c->weights[i];
        else
            ro_vec_add(size, 1, sum, -c->weights[i] / (median ? term : 1), u, sum);
    }
    return RO_OK;
}

static ro_status median(void *created, const ro_batch *b, double radius, double *cost, double *held,
                        double *grad)
{
    cloud *c = created;
    const ro_manifold *m = c->points.manifold;
    const size_t size = m->sizes.tangent_size;
    double *total = ro_scratch(b->workspace, size + 2);
    c->batch = b;
    c->radius = radius;
    const ro_job job = {sum_chunk, c, b->count, ro_grain(ro_geodesic_flops(m)), size + 2, total};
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

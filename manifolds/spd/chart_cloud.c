/* The Fréchet mean under a flat metric. The samples go to the chart once; the estimate is exact. */
#include "manifolds/spd/chart.h"

#include "core/cloud.h"
#include "manifolds/batch.h"
#include "manifolds/shape.h"

#include <stdlib.h>

typedef struct {
    const ro_manifold *m;
    size_t count;
    const double *points, *weights;
    double *images; /* and after them their weighted sum */
} cloud;

static double *image(const cloud *c, size_t i)
{
    return c->images + i * c->m->sizes.point_size;
}

static ro_status place_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const cloud *c = context;
    const size_t size = c->m->sizes.point_size;
    for (size_t i = begin; i < end; i++) {
        RO_ARENA_FRAME(&w->arena);
        ro_point a;
        RO_TRY(ro_blame_at("sample", i, ro_point_wrap(&a, c->m, c->points + i * size, w)));
        ro_vec_copy(size, ro_chart_image(&a).v, image(c, i));
        ro_vec_add(size, 1, sum, c->weights[i], image(c, i), sum);
    }
    return RO_OK;
}

static ro_status create(void **created, const ro_manifold *m, size_t count, const double *points,
                        const double *weights, ro_workspace *w)
{
    const size_t size = m->sizes.point_size;
    cloud *c = *created = malloc(sizeof *c);
    if (!c)
        return ro_no_memory();
    *c = (cloud){m, count, points, weights, ro_doubles((count + 1) * size)};
    if (!c->images)
        return ro_no_memory();
    return ro_run_once(
        m, &(ro_job){place_chunk, c, count, ro_grain(ro_geodesic_flops(m)), size, image(c, count)},
        w);
}

static void destroy(void *created)
{
    free(((cloud *)created)->images);
    free(created);
}

static ro_status estimate(void *created, double *x, ro_workspace *w)
{
    const cloud *c = created;
    ro_vec_scale(c->m->sizes.point_size, 1 / (double)c->count, image(c, c->count), x);
    const ro_mat X = ro_cone_matrix(&(const ro_point){.manifold = c->m}, x);
    return ro_factored(ro_chart_of(c->m)->leave(X, &w->arena));
}

static ro_status sum(void *created, const ro_batch *b, double *cost, double *grad)
{
    const cloud *c = created;
    const size_t size = c->m->sizes.point_size;
    double *chord = ro_scratch(b->workspace, size);
    *cost = 0;
    if (grad)
        ro_vec_zero(size, grad);
    for (size_t k = 0; k < b->count; k++) {
        const size_t i = ro_batch_index(b, k);
        ro_vec_add(size, 1, ro_chart_image(b->point).v, -1, image(c, i), chord);
        *cost += c->weights[i] * ro_vec_dot(size, chord, chord) / 2;
        if (grad)
            ro_vec_add(size, 1, grad, c->weights[i], chord, grad);
    }
    if (grad)
        ro_chart_of(c->m)->pull(b->point, ro_cone_matrix(b->point, grad), &b->workspace->arena);
    return RO_OK;
}

static ro_status hessian(void *created, const ro_batch *b, const double *u, double *out)
{
    (void)b;
    const cloud *c = created;
    ro_vec_scale(c->m->sizes.point_size, (double)c->count, u, out);
    return RO_OK;
}

const ro_cloud_ops ro_chart_cloud = {create, destroy, estimate, sum, hessian, NULL};

/* The mean and all distances under a flat metric. The samples go to the chart once, and there the
 * estimate of the mean is exact. */
#include "manifolds/spd/chart.h"

#include "geometry/cloud.h"
#include "geometry/many.h"
#include "manifolds/shape.h"

#include <stdlib.h>

typedef struct {
    const ro_manifold *m;
    const char *name; /* of a sample, in a message */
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
        RO_TRY(ro_blame_at(c->name, i, ro_point_wrap(&a, c->m, c->points + i * size, w)));
        ro_vec_copy(size, ro_chart_image(&a).v, image(c, i));
        ro_vec_add(size, 1, sum, c->weights ? c->weights[i] : 1, image(c, i), sum);
    }
    return RO_OK;
}

/* Fills c->images, which the caller frees in either case. */
static ro_status place(cloud *c, ro_workspace *w)
{
    const size_t size = c->m->sizes.point_size, grain = ro_grain(ro_geodesic_flops(c->m));
    c->images = ro_doubles((c->count + 1) * size);
    if (!c->images)
        return ro_no_memory();
    return ro_run_once(c->m, &(ro_job){place_chunk, c, c->count, grain, size, image(c, c->count)},
                       w);
}

static ro_status create(void **created, const ro_manifold *m, size_t count, const double *points,
                        const double *weights, ro_workspace *w)
{
    cloud *c = *created = malloc(sizeof *c);
    if (!c)
        return ro_no_memory();
    *c = (cloud){m, "sample", count, points, weights, NULL};
    return place(c, w);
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

/* The images less the centre, and after them their squared lengths, in `room`. */
static ro_mat centred(const cloud *c, const double *centre, double *room)
{
    const size_t size = c->m->sizes.point_size;
    for (size_t i = 0; i < c->count; i++)
        ro_vec_add(size, 1, image(c, i), -1, centre, room + i * size);
    ro_rows_dot(c->count, size, room, room, size, room + c->count * size);
    return ro_mat_real(room, c->count, size);
}

/* |a - b|^2 = |a|^2 + |b|^2 - 2 a.b about the centre of a, but for the pairs where that cancels. */
static void measure(const cloud *a, const cloud *b, double *room, double *d, ro_workspace *w)
{
    const size_t size = a->m->sizes.point_size;
    double *centre = image(a, a->count), *chord = ro_scratch(w, size);
    ro_vec_scale(size, 1 / (double)a->count, centre, centre);
    const ro_mat A = centred(a, centre, room);
    const ro_mat B = a == b ? A : centred(b, centre, room + a->count * (size + 1));
    const double *of_a = ro_mat_at(A, A.rows, 0), *of_b = ro_mat_at(B, B.rows, 0);
    (a == b ? ro_mat_mul_lower : ro_mat_mul)(-2, A, ro_adj(B), 0, ro_mat_real(d, A.rows, B.rows));
    for (size_t i = 0; i < a->count; i++, d += b->count) {
        const size_t end = a == b ? i : b->count;
        for (size_t j = 0; j < end; j++) {
            const double both = of_a[i] + of_b[j];
            d[j] += both;
            if (!(d[j] > both / 32 && both < 1e300)) {
                ro_vec_add(size, 1, image(a, i), -1, image(b, j), chord);
                d[j] = ro_vec_dot(size, chord, chord);
            }
        }
        ro_vec_map(RO_SQRT, end, d, d);
    }
}

ro_status ro_chart_pairwise_dist(const ro_manifold *m, size_t count_a, const double *a,
                                 size_t count_b, const double *b, double *d, ro_workspace *w)
{
    cloud rows = {m, "a, sample", count_a, a, NULL, NULL};
    cloud cols = {m, "b, sample", count_b, b, NULL, NULL};
    double *room = ro_doubles((count_a + (b ? count_b : 0)) * (m->sizes.point_size + 1));
    ro_status status = room ? place(&rows, w) : ro_no_memory();
    if (status == RO_OK && b)
        status = place(&cols, w);
    if (status == RO_OK && room)
        measure(&rows, b ? &cols : &rows, room, d, w);
    free(room);
    free(rows.images);
    free(cols.images);
    return status;
}

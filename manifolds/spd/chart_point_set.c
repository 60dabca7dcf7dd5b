/* The mean and all distances under a flat metric. In the chart the estimate of the mean is exact,
 * and the cost of the whole set follows from its centre and its variance. */
#include "manifolds/spd/chart.h"

#include "manifolds/shape.h"
#include "manifolds/spd/packs.h"

#include <stdlib.h>

enum { IMAGE_CUBES = 1 };

typedef struct {
    ro_cone_set set;
    const char *name; /* of a sample, in a message */
    ro_thread_pool *pool;
    double *origin; /* the first image, about which the moments keep their digits */
    double *centre; /* and after it the sum of w |image - centre|^2 */
    double *images; /* written only once `has_images` */
    bool has_images;
} point_set;

static double *image(const point_set *c, size_t i)
{
    return c->images + i * c->set.size;
}

static ro_status place_one(const point_set *c, size_t i, double *out, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_cone_set *s = &c->set;
    ro_point a;
    RO_TRY(ro_blame_at(c->name, i, ro_point_wrap(&a, s->manifold, s->matrices + i * s->size, w)));
    ro_vec_copy(s->size, ro_chart_image(&a).v, out);
    return RO_OK;
}

static ro_status place_group(const point_set *c, const ro_lane_group *g, double *packs,
                             ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_cone_set *s = &c->set;
    const ro_charted *charted = s->manifold->data;
    double *one = ro_scratch(w, s->size);
    unsigned doubtful = ro_pack_load_checked(s, g, packs);
    doubtful |= charted->chart->place_packs(s->kernels, charted->cone, g->packs, packs, &w->arena);
    for (size_t l = 0; doubtful >> l; l++)
        if (doubtful >> l & 1) {
            RO_TRY(place_one(c, g->indices[l], one, w));
            ro_pack_put(s, s->size, one, l, packs);
        }
    return RO_OK;
}

/* sum holds the first and the second moment about the origin. */
static ro_status place_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const point_set *c = context;
    const ro_cone_set *s = &c->set;
    double *packs = ro_scratch(w, s->size * s->width), *total = ro_pack_zeros(s, s->size + 1, w);
    for (size_t at = begin; at < end; at += s->width) {
        ro_lane_group g;
        ro_cone_set_group(s, NULL, at, end, &g);
        RO_TRY(place_group(c, &g, packs, w));
        double *images[RO_WIDEST_GROUP];
        for (size_t l = 0; c->has_images && l < s->width; l++)
            images[l] = image(c, g.indices[l]);
        for (size_t l = 0; l < g.count; l += s->lanes) {
            s->kernels->add_moments(s->size, g.weights + l, packs + l * s->size, c->origin, total,
                                    total + s->size * s->lanes);
            if (c->has_images)
                s->kernels->scatter(s->size, packs + l * s->size, images + l);
        }
    }
    s->kernels->fold(s->size + 1, total, sum);
    return RO_OK;
}

static ro_status place(point_set *c, ro_workspace *w)
{
    const ro_cone_set *s = &c->set;
    /* A large image costs little more than a chunk's own sums do. */
    const size_t grain =
        ro_max(ro_cone_set_grain(s, IMAGE_CUBES), ro_min(s->count / s->width / 4, 4) * s->width);
    const ro_job job = {place_chunk, c, s->count, grain, s->size + 1, c->centre};
    RO_TRY(ro_thread_pool_run(c->pool, ro_workspace_threads(w), &job));
    const double shift = ro_vec_dot(s->size, c->centre, c->centre) / (double)s->count;
    c->centre[s->size] = fmax(c->centre[s->size] - shift, 0);
    ro_vec_add(s->size, 1, c->origin, 1 / (double)s->count, c->centre, c->centre);
    return RO_OK;
}

/* The caller calls `release` in either case. */
static ro_status prepare(point_set *c, ro_workspace *w)
{
    const ro_cone_set *s = &c->set;
    c->origin = ro_doubles((s->count + 2) * s->size + 1);
    if (!c->origin)
        return ro_no_memory();
    c->centre = c->origin + s->size;
    c->images = c->centre + s->size + 1;
    size_t first = 0;
    while (s->weights && first + 1 < s->count && s->weights[first] < 1)
        first++;
    if (place_one(c, first, c->origin, w) != RO_OK) /* the pass names the first that fails */
        ro_vec_zero(s->size, c->origin);
    RO_TRY(ro_cone_set_pool(s, ro_workspace_threads(w), &c->pool));
    return place(c, w);
}

static void release(point_set *c)
{
    ro_thread_pool_destroy(c->pool);
    free(c->origin);
}

static ro_status create(void **created, const ro_manifold *m, size_t count, const double *points,
                        const double *weights, ro_workspace *w)
{
    point_set *c = *created = malloc(sizeof *c);
    if (!c)
        return ro_no_memory();
    *c = (point_set){ro_cone_set_of(m, count, points, weights), .name = "sample"};
    return prepare(c, w);
}

static void destroy(void *created)
{
    release(created);
    free(created);
}

static ro_status estimate(void *created, double *x, ro_workspace *w)
{
    const point_set *c = created;
    ro_vec_copy(c->set.size, c->centre, x);
    return ro_factored(
        ro_chart_of(c->set.manifold)->leave(ro_cone_set_matrix(&c->set, x), &w->arena));
}

static void add_term(const ro_batch *b, double weight, const double *image, double *cost,
                     double *grad)
{
    RO_ARENA_FRAME(&b->workspace->arena);
    const size_t size = b->point->manifold->sizes.point_size;
    double *chord = ro_scratch(b->workspace, size);
    ro_vec_add(size, 1, ro_chart_image(b->point).v, -1, image, chord);
    *cost += weight * ro_vec_dot(size, chord, chord) / 2;
    if (grad)
        ro_vec_add(size, 1, grad, weight, chord, grad);
}

static ro_status sum(void *created, const ro_batch *b, double *cost, double *grad)
{
    point_set *c = created;
    const ro_cone_set *s = &c->set;
    const bool whole = !b->indices && b->count == s->count;
    if (!whole && !c->has_images) {
        c->has_images = true;
        RO_TRY(place(c, b->workspace));
    }
    *cost = whole ? c->centre[s->size] / 2 : 0;
    if (grad)
        ro_vec_zero(s->size, grad);
    if (whole)
        add_term(b, (double)s->count, c->centre, cost, grad);
    for (size_t k = 0; !whole && k < b->count; k++)
        add_term(b, s->weights[ro_batch_index(b, k)], image(c, ro_batch_index(b, k)), cost, grad);
    if (grad)
        ro_chart_of(s->manifold)->pull(b->point, ro_cone_set_matrix(s, grad), &b->workspace->arena);
    return RO_OK;
}

static ro_status hessian(void *created, const ro_batch *b, const double *u, double *out)
{
    (void)b;
    const point_set *c = created;
    ro_vec_scale(c->set.size, (double)c->set.count, u, out);
    return RO_OK;
}

const ro_cloud_ops ro_chart_mean = {create, destroy, estimate, sum, hessian, NULL};

/* The images less the centre, and after them their squared lengths, in `room`. */
static ro_mat centred(const point_set *c, const double *centre, double *room)
{
    const size_t size = c->set.size;
    for (size_t i = 0; i < c->set.count; i++)
        ro_vec_add(size, 1, image(c, i), -1, centre, room + i * size);
    ro_rows_dot(c->set.count, size, room, room, size, room + c->set.count * size);
    return ro_mat_real(room, c->set.count, size);
}

/* |a - b|^2 = |a|^2 + |b|^2 - 2 a.b about the centre of a, but for the pairs where that cancels. */
static void measure(const point_set *a, const point_set *b, double *room, double *d,
                    ro_workspace *w)
{
    const size_t size = a->set.size;
    double *centre = a->centre, *chord = ro_scratch(w, size);
    const ro_mat A = centred(a, centre, room);
    const ro_mat B = a == b ? A : centred(b, centre, room + A.rows * (size + 1));
    const double *of_a = ro_mat_at(A, A.rows, 0), *of_b = ro_mat_at(B, B.rows, 0);
    (a == b ? ro_mat_mul_lower : ro_mat_mul)(-2, A, ro_adj(B), 0, ro_mat_real(d, A.rows, B.rows));
    for (size_t i = 0; i < A.rows; i++, d += B.rows) {
        const size_t end = a == b ? i : B.rows;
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
    point_set rows = {ro_cone_set_of(m, count_a, a, NULL), "a, sample", .has_images = true};
    point_set cols = {ro_cone_set_of(m, count_b, b, NULL), "b, sample", .has_images = true};
    double *room = ro_doubles((count_a + (b ? count_b : 0)) * (m->sizes.point_size + 1));
    ro_status status = room ? prepare(&rows, w) : ro_no_memory();
    if (status == RO_OK && b)
        status = prepare(&cols, w);
    if (status == RO_OK && room)
        measure(&rows, b ? &cols : &rows, room, d, w);
    free(room);
    release(&rows);
    release(&cols);
    return status;
}

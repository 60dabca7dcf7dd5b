/* The sums of the Fréchet mean and median, from chords. A logarithm is a multiple of the chord plus
 * one of the base point's image, so the sum of many takes no vector but the chords. */
#include "geometry/chords.h"
#include "linalg/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    ro_log_sums *by_log; /* which checks the points, and takes the batches that we decline */
    ro_strided vectors;
    double *ratios;   /* in one allocation with the vectors, if those are converted */
    ro_chord_sum sum; /* the one in progress */
} chord_set;

static ro_status measure_block(void *context, size_t first, size_t count, ro_workspace *w)
{
    (void)w;
    const chord_set *c = context;
    for (size_t i = first; i < first + count; i++) {
        const ro_point a = ro_point_set_at(&c->by_log->set, i);
        const double *vector;
        c->ratios[i] = ro_image_of(&a, ro_item(c->vectors, i), &vector);
    }
    return RO_OK;
}

static ro_status create(void **created, const ro_manifold *m, size_t count, const double *points,
                        const double *weights, ro_workspace *w)
{
    const ro_embedding *e = m->embedding;
    chord_set *c = *created = calloc(1, sizeof *c);
    if (!c)
        return ro_no_memory();
    void *by_log = NULL;
    const ro_status status = ro_cloud_by_log.create(&by_log, m, count, points, weights, w);
    c->by_log = by_log;
    RO_TRY(status);
    c->ratios = ro_doubles(count * (e->convert ? 1 + e->n : 1));
    if (!c->ratios)
        return ro_no_memory();
    c->vectors = e->convert
                     ? ro_strided_of(c->ratios + count, e->n)
                     : ro_strided_of(points + m->sizes.point_size - e->n, m->sizes.point_size);
    return ro_run_blocks(m, count, measure_block, c, w);
}

static void destroy(void *created)
{
    chord_set *c = created;
    if (c->by_log)
        ro_cloud_by_log.destroy(c->by_log);
    free(c->ratios);
    free(c);
}

/* In the ball, the centroid of some images: it lies in every hyperbolic ball that holds them. A
 * long geodesic from a far point would miss its aim, by e^r eps in its direction. */
static ro_status estimate(void *created, double *x, ro_workspace *w)
{
    enum { MOST_POINTS = 1024 };
    const chord_set *c = created;
    const ro_manifold *m = c->by_log->set.manifold;
    const size_t n = m->embedding->n, count = c->by_log->set.count;
    void (*place)(const ro_manifold *, const double *, double *) = m->embedding->place;
    if (!place)
        return ro_cloud_by_log.estimate(c->by_log, x, w);
    RO_ARENA_FRAME(&w->arena);
    double *centroid = ro_scratch(w, n), seen = 0;
    ro_vec_zero(n, centroid);
    for (size_t i = 0; i < count; i++) {
        const double weight = c->by_log->weights[i];
        if (weight == 0)
            continue;
        seen += weight;
        ro_vec_add(n, 1 - weight / seen, centroid, weight / seen * c->ratios[i],
                   ro_item(c->vectors, i), centroid);
        i += count / MOST_POINTS;
    }
    if (!(ro_vec_dot(n, centroid, centroid) < 1 - 16 * DBL_EPSILON))
        return ro_cloud_by_log.estimate(c->by_log, x, w);
    place(m, centroid, x);
    return RO_OK;
}

static ro_status sum_chunk(void *context, size_t begin, size_t end, double *sums, ro_workspace *w)
{
    (void)w;
    const chord_set *c = context;
    const size_t first = c->by_log->batch->first + begin;
    const ro_chord_terms terms = {end - begin,
                                  {ro_item(c->vectors, first), c->vectors.stride},
                                  c->ratios + first,
                                  ro_item(c->by_log->set.points.factors, first),
                                  c->by_log->weights + first};
    return ro_kernels.geodesic_wide->pull(&c->sum, &terms, sums) ? RO_OK : RO_UNDEFINED;
}

/* The radius is NaN for the mean. */
static ro_status median(void *created, const ro_batch *b, double radius, double *cost, double *held,
                        double *grad)
{
    chord_set *c = created;
    const ro_point *x = b->point;
    const ro_embedding *e = x->manifold->embedding;
    ro_workspace *w = b->workspace;
    RO_ARENA_FRAME(&w->arena);
    double *image = ro_scratch(w, e->n), *sums = ro_scratch(w, RO_CHORD_PULL + e->n);
    const double *vector;
    const double ratio = ro_image_of(x, image, &vector);
    ro_vec_scale(e->n, ratio, vector, image);
    const bool ball = e->chord == RO_CHORD_OF_BALL, mean = isnan(radius);
    c->sum = (ro_chord_sum){e->chord, e->n, image, ball ? *x->factors : 1, radius / e->unit};
    c->by_log->batch = b;
    const size_t grain = RO_MOST_LANES * ro_grain(RO_MOST_LANES * (100 + 8 * e->n));
    const ro_job job = {sum_chunk, c, b->count, grain, RO_CHORD_PULL + e->n, sums};
    if (b->indices || ro_thread_pool_run(c->by_log->pool, ro_workspace_threads(w), &job) != RO_OK)
        return ro_cloud_by_log.median(c->by_log, b, radius, cost, held, grad);
    *cost = sums[RO_CHORD_COST] * (mean ? e->unit * e->unit : e->unit);
    *held = sums[RO_CHORD_HELD];
    if (!grad)
        return RO_OK;
    const double unit = mean ? -e->unit : -1;
    double *pull = sums + RO_CHORD_PULL;
    ro_vec_add(e->n, unit * c->sum.gap, pull, unit * sums[RO_CHORD_INWARD] * (ball ? -1 : 0.5),
               image, pull);
    e->lift(x, image, pull, grad, w);
    return RO_OK;
}

static ro_status sum(void *created, const ro_batch *b, double *cost, double *grad)
{
    return median(created, b, NAN, cost, &(double){0}, grad);
}

const ro_cloud_ops ro_cloud_by_chords = {create, destroy, estimate, sum, NULL, median};

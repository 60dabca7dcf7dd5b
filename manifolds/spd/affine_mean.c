/* The sums of the affine-invariant Fréchet mean, in the frame where x is the identity.
 *
 * There sample i is V^H diag(exp(l)) V. It adds |l|^2 / 2 to the cost and -V^H diag(l) V to the
 * gradient, and its Hessian maps E to E + V^H (K o V E V^H) V, with K_jk = d / tanh d - 1 for
 * d = (l_j - l_k) / 2. A full pass keeps V and l, so a Hessian product needs no eigensolver. Nor
 * does a point so near that Taylor's formula is exact to rounding, as the last of a solve is. */
#include "manifolds/spd/packs.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { PASS_CUBES = 8, HESSIAN_CUBES = 1 };

/* Third derivatives are at most about the spread, so within this distance they leave a few rounding
 * errors of it. */
static const double taylor_radius = 4e-8;

typedef enum { NOTHING, SPECTRA, CURVATURES } knowledge;

typedef struct {
    ro_cone_set set;
    ro_thread_pool *pool;
    ro_arena shared; /* for the packs that every thread reads */
    double *sums;    /* from ro_cone_set_survey */

    /* From the last full pass. */
    knowledge kept;
    bool narrowed; /* the vectors and curvatures are floats */
    ro_point centre;
    double cost, *gradient;              /* whitened */
    double *vectors, *logs, *curvatures; /* packs */
} point_set;

static size_t pairs(size_t n)
{
    return n * (n - 1) / 2;
}

static ro_status create(void **created, const ro_manifold *m, size_t count, const double *points,
                        const double *weights, ro_workspace *w)
{
    point_set *c = *created = calloc(1, sizeof *c);
    if (!c)
        return ro_no_memory();
    c->set = ro_cone_set_of(m, count, points, weights);
    const size_t n = c->set.n, size = c->set.size, lanes = c->set.lanes;
    const size_t padded = (count + lanes - 1) / lanes * lanes;
    c->vectors = ro_doubles(padded * (size + n + pairs(n)) + 6 * size);
    if (!c->vectors || !ro_arena_init(&c->shared, (2 * lanes + 1) * (size + RO_ARENA_ALIGNMENT)))
        return ro_no_memory();
    c->logs = c->vectors + padded * size;
    c->curvatures = c->logs + padded * n;
    c->gradient = c->curvatures + padded * pairs(n);
    c->centre = (ro_point){m, c->gradient + size, c->gradient + 2 * size};
    c->sums = c->gradient + 4 * size;
    RO_TRY(ro_cone_set_pool(&c->set, ro_workspace_threads(w), &c->pool));
    return ro_cone_set_survey(&c->set, "sample", c->pool, ro_workspace_threads(w), c->sums);
}

static void destroy(void *created)
{
    point_set *c = created;
    ro_thread_pool_destroy(c->pool);
    ro_arena_free(&c->shared);
    free(c->vectors);
    free(c);
}

static ro_status estimate(void *created, double *x, ro_workspace *w)
{
    const point_set *c = created;
    return ro_affine_estimate_mean(&c->set, c->sums, c->pool, x, w);
}

typedef struct {
    const point_set *points;
    const ro_batch *batch;
    ro_pack_base base;
    bool whole;    /* all samples in their order: V and l are kept */
    bool gradient; /* V is wanted */
    double radius; /* of the median; NaN for the mean */
} pass;

/* For the median each weight of a pack is divided by its distance, or else goes to *held. */
static void reweigh(const pass *p, const double *logs, double *weights, double *cost, double *held)
{
    const ro_cone_set *s = &p->points->set;
    double squares[RO_MOST_LANES];
    s->kernels->dot(s->n, logs, logs, squares);
    for (size_t l = 0; l < s->lanes; l++) {
        const double distance = sqrt(squares[l]), weight = weights[l];
        weights[l] = distance > p->radius ? weight / distance : 0;
        if (distance <= p->radius) {
            *cost += weight * distance;
            *held += weight;
        }
    }
}

/* sum holds the whitened sum of logarithms, that of squared distances, and the weight held. */
static ro_status pass_chunk(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    const pass *p = context;
    const point_set *c = p->points;
    const ro_cone_set *s = &c->set;
    const size_t n = s->n, size = s->size, first = p->batch->indices ? 0 : p->batch->first;
    double *packs = ro_scratch(w, size * s->width), *logs = ro_scratch(w, n * s->width);
    double *vectors = p->gradient ? packs : NULL, *total = ro_pack_zeros(s, size + 1, w);
    for (size_t at = begin; at < end; at += s->width) {
        ro_lane_group g;
        ro_cone_set_group(s, p->batch->indices, first + at, first + end, &g);
        if (p->whole) {
            logs = c->logs + at * n;
            packs = vectors = c->vectors + at * size;
        }
        ro_pack_load(s, &g, packs);
        RO_TRY(ro_pack_generalized_eigen(s, &p->base, &g, packs, logs, vectors, w));
        for (size_t l = 0; l < g.count; l += s->lanes) {
            if (!isnan(p->radius))
                reweigh(p, logs + l * n, g.weights + l, sum + size, sum + size + 1);
            s->kernels->add_composed(n, g.weights + l, logs + l * n, packs + l * size,
                                     total + size * s->lanes, vectors ? total : NULL, &w->arena);
        }
    }
    s->kernels->fold(size + 1, total, sum);
    return RO_OK;
}

static ro_status median(void *created, const ro_batch *b, double radius, double *cost, double *held,
                        double *grad)
{
    point_set *c = created;
    const ro_cone_set *s = &c->set;
    RO_ARENA_FRAME(&c->shared);
    const bool whole = isnan(radius) && grad && !b->indices && b->count == s->count;
    pass p = {c, b, ro_pack_base_of(s, b->point, &c->shared), whole, grad != NULL, radius};
    const ro_mat total = ro_cone_set_matrix(s, ro_scratch(b->workspace, s->size + 2));
    if (whole)
        c->kept = NOTHING;
    const ro_job job = {pass_chunk,  &p,     b->count, ro_cone_set_grain(s, PASS_CUBES),
                        s->size + 2, total.v};
    RO_TRY(ro_thread_pool_run(c->pool, ro_workspace_threads(b->workspace), &job));
    *cost = total.v[s->size] / (isnan(radius) ? 2 : 1);
    *held = total.v[s->size + 1];
    if (grad) {
        ro_mat_mirror(total);
        ro_mat_scale(-1, total, total);
        ro_affine_colour(b->point, total, grad, b->workspace);
    }
    if (whole) {
        c->kept = SPECTRA;
        c->narrowed = false;
        c->cost = *cost;
        ro_vec_copy(s->size, total.v, c->gradient);
        ro_point_copy(b->point, &c->centre);
    }
    return RO_OK;
}

typedef struct {
    const point_set *points;
    const double *direction; /* its factor, in every lane */
} product;

static void find_curvatures(const point_set *c, size_t begin, size_t end, ro_arena *a)
{
    const ro_cone_set *s = &c->set;
    for (size_t at = begin; at < end; at += s->lanes) {
        double weights[RO_MOST_LANES] = {0};
        ro_vec_copy(ro_min(end - at, s->lanes), s->weights + at, weights);
        s->kernels->curvatures(s->n, weights, c->logs + at * s->n, c->curvatures + at * pairs(s->n),
                               a);
    }
    const size_t packs = (end - begin + s->lanes - 1) / s->lanes;
    if (c->narrowed) {
        s->kernels->narrow(pairs(s->n), packs, c->curvatures + begin * pairs(s->n));
        s->kernels->narrow(s->size, packs, c->vectors + begin * s->size);
    }
}

static ro_status hessian_chunk(void *context, size_t begin, size_t end, double *sum,
                               ro_workspace *w)
{
    const product *p = context;
    const point_set *c = p->points;
    const ro_cone_set *s = &c->set;
    double *total = ro_pack_zeros(s, s->size, w);
    if (c->kept != CURVATURES)
        find_curvatures(c, begin, end, &w->arena);
    (c->narrowed ? s->kernels->add_rough_hessian : s->kernels->add_hessian)(
        s->n, (end - begin + s->lanes - 1) / s->lanes, c->curvatures + begin * pairs(s->n),
        c->vectors + begin * s->size, p->direction, total, &w->arena);
    s->kernels->fold(s->size, total, sum);
    return RO_OK;
}

/* Floats take two packs at once, and a chunk's own sums cost about as much as one more. */
static size_t hessian_grain(const ro_cone_set *s)
{
    enum { ENOUGH_CHUNKS = 12, ENOUGH_UNITS = 8 };
    const size_t unit = s->lanes > 1 ? 2 * s->lanes : 1;
    const size_t least = (ro_cone_set_grain(s, HESSIAN_CUBES) + unit - 1) / unit;
    return unit * ro_max(least, ro_min(s->count / unit / ENOUGH_CHUNKS, ENOUGH_UNITS));
}

/* out = the Hessian at the centre, applied to E. Both are whitened. A solver's products, whose
 * points have stamps, are right to 1e-7: they only aim steps, or correct a gradient within Taylor's
 * radius. */
static ro_status apply_hessian(point_set *c, const ro_batch *b, ro_mat E, ro_mat out)
{
    const ro_cone_set *s = &c->set;
    RO_ARENA_FRAME(&c->shared);
    const double norm = fmax(ro_mat_norm(E), DBL_MIN);
    /* K_jj = 0 ignores a multiple of I. One makes E definite, and its factor saves a sixth. */
    ro_mat_scale(1 / norm, E, out);
    ro_mat_shift(out, 1.01);
    if (!ro_mat_cholesky(out))
        return ro_fail(RO_UNDEFINED, "the direction is not finite");
    if (c->kept != CURVATURES)
        c->narrowed = b->workspace->stamped && s->kernels->narrow;
    double *direction = ro_arena_take(&c->shared, 2 * s->size * s->lanes);
    s->kernels->spread(s->size, out.v, direction);
    if (c->narrowed) {
        s->kernels->spread(s->size, out.v, direction + s->size * s->lanes);
        s->kernels->narrow(s->size, 2, direction);
    }
    product p = {c, direction};
    const ro_job job = {hessian_chunk, &p, s->count, hessian_grain(s), s->size, out.v};
    RO_TRY(ro_thread_pool_run(c->pool, ro_workspace_threads(b->workspace), &job));
    c->kept = CURVATURES;
    ro_mat_mirror(out);
    ro_mat_add((double)s->count, E, norm, out, out);
    return RO_OK;
}

/* Whether x is within Taylor's radius of the centre. If so, *E is their difference, whitened. */
static bool is_near(const point_set *c, const double *x, ro_mat *E, ro_workspace *w)
{
    if (c->kept == NOTHING)
        return false;
    double *difference = ro_scratch(w, c->set.size);
    ro_vec_add(c->set.size, 1, x, -1, c->centre.values, difference);
    *E = ro_affine_whiten(&c->centre, difference, w);
    return ro_mat_norm(*E) <= taylor_radius;
}

/* The gradient must be small as well, since it is not transported. */
static ro_status sum(void *created, const ro_batch *b, double *cost, double *grad)
{
    point_set *c = created;
    const ro_cone_set *s = &c->set;
    ro_mat E;
    if (!grad || b->indices || b->count < s->count || c->kept != CURVATURES ||
        !(ro_vec_norm(s->size, c->gradient) <= taylor_radius * (double)s->count) ||
        !is_near(c, b->x, &E, b->workspace))
        return median(c, b, NAN, cost, &(double){0}, grad);
    const ro_mat G = ro_cone_set_matrix(s, c->gradient), H = ro_cone_set_matrix(s, grad);
    RO_TRY(apply_hessian(c, b, E, H));
    *cost = fmax(c->cost + ro_mat_dot(G, E) + ro_mat_dot(H, E) / 2, 0);
    ro_mat_add(1, G, 1, H, H);
    ro_affine_colour(&c->centre, H, grad, b->workspace);
    return RO_OK;
}

static ro_status hessian(void *created, const ro_batch *b, const double *u, double *out)
{
    point_set *c = created;
    ro_mat E;
    if (!is_near(c, b->x, &E, b->workspace) || (c->narrowed && !b->workspace->stamped))
        RO_TRY(median(c, b, NAN, &(double){0}, &(double){0}, out));
    const ro_mat H = ro_cone_set_matrix(&c->set, out);
    RO_TRY(apply_hessian(c, b, ro_affine_whiten(&c->centre, u, b->workspace), H));
    ro_affine_colour(&c->centre, H, out, b->workspace);
    return RO_OK;
}

const ro_cloud_ops ro_affine_mean = {create, destroy, estimate, sum, hessian, median};

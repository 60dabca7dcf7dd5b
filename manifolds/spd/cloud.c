/* The sums of the affine-invariant Fréchet mean, in the frame where x is the identity.
 *
 * There sample i is V^T diag(exp(l)) V. It adds |l|^2 / 2 to the cost and -V^T diag(l) V to the
 * gradient, and its Hessian maps E to V^T (K o V E V^T) V, with K_jk = d / tanh d for
 * d = (l_j - l_k) / 2. A full pass keeps V and l, so a Hessian product needs no eigensolver. */
#include "manifolds/spd/packs.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

enum { PASS_CUBES = 8, HESSIAN_CUBES = 2 };

typedef enum { NOTHING, SPECTRA, CURVATURES } knowledge;

typedef struct {
    ro_stack stack;
    ro_thread_pool *pool;
    ro_arena shared; /* for the packs that every thread reads */
    double *sums;    /* from ro_stack_survey */
    double *kept_at;
    knowledge kept;
    double *vectors, *logs, *curvatures; /* packs, at the point kept_at */
} cloud;

static size_t pairs(size_t n)
{
    return n * (n - 1) / 2;
}

static ro_status create(void **created, const ro_manifold *m, size_t count, const double *points,
                        const double *weights, ro_workspace *w)
{
    cloud *c = *created = calloc(1, sizeof *c);
    if (!c)
        return ro_no_memory();
    c->stack = ro_stack_of(m, count, points, weights);
    const size_t n = c->stack.n, lanes = c->stack.lanes;
    const size_t padded = (count + lanes - 1) / lanes * lanes;
    c->vectors = ro_doubles(padded * (n * n + n + pairs(n)) + 3 * n * n);
    if (!c->vectors || !ro_arena_init(&c->shared, (2 * lanes + 1) * (n * n + RO_ARENA_ALIGNMENT)))
        return ro_no_memory();
    c->logs = c->vectors + padded * n * n;
    c->curvatures = c->logs + padded * n;
    c->kept_at = c->curvatures + padded * pairs(n);
    c->sums = c->kept_at + n * n;
    RO_TRY(ro_stack_pool(&c->stack, ro_workspace_threads(w), &c->pool));
    return ro_stack_survey(&c->stack, "sample", c->pool, ro_workspace_threads(w), c->sums);
}

static void destroy(void *created)
{
    cloud *c = created;
    ro_thread_pool_destroy(c->pool);
    ro_arena_free(&c->shared);
    free(c->vectors);
    free(c);
}

/* The midpoint of the arithmetic mean A = L L^T and the harmonic mean H, which is
 * L (L^T H^-1 L)^(-1/2) L^T. It is exact for two samples. If the sums overflow, a sample serves. */
static ro_status estimate(void *created, double *x, ro_workspace *w)
{
    const cloud *c = created;
    ro_arena *a = &w->arena;
    RO_ARENA_FRAME(a);
    const size_t n = c->stack.n;
    const ro_mat X = ro_mat_real(x, n, n), L = ro_mat_like(a, X), V = ro_mat_like(a, X);
    double *values = ro_scratch(w, n);
    ro_mat_scale(1 / (double)c->stack.count, ro_mat_real(c->sums, n, n), L);
    ro_mat_scale(1 / (double)c->stack.count, ro_mat_real(c->sums + n * n, n, n), V);
    ro_mat_mirror(V);
    if (c->stack.count > 1 && ro_mat_cholesky(L)) {
        ro_mat_lower_congruence(ro_adj(L), V, V, a);
        if (ro_mat_eigh(V, values, a)) {
            for (size_t i = 0; i < n; i++) /* H <= A, so no true value is below 1 */
                values[i] = 1 / sqrt(fmax(values[i], fmax(1, 1e-14 * values[n - 1])));
            ro_mat_lower_right(V, ro_adj(L), a);
            ro_mat_compose(V, values, X, a);
            if (ro_cone_factorize(X, L, V) == RO_OK)
                return RO_OK;
        }
    }
    ro_mat_copy(ro_mat_real(c->stack.matrices, n, n), X);
    ro_mat_sym(X);
    return RO_OK;
}

typedef struct {
    const cloud *cloud;
    const ro_batch *batch;
    ro_pack_base base;
    bool whole;    /* all samples in their order: V and l are kept */
    bool gradient; /* V is wanted */
    double radius; /* of the median; NaN for the mean */
} pass;

/* For the median each weight is divided by its distance, or else goes to *held. */
static void reweigh(const pass *p, const double *logs, ro_pack *pack, double *cost, double *held)
{
    const ro_stack *s = &p->cloud->stack;
    for (size_t l = 0; l < pack->count; l++) {
        double square = 0;
        for (size_t i = 0; i < s->n; i++)
            square += logs[i * s->lanes + l] * logs[i * s->lanes + l];
        const double distance = sqrt(square), weight = pack->weights[l];
        pack->weights[l] = distance > p->radius ? weight / distance : 0;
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
    const cloud *c = p->cloud;
    const ro_stack *s = &c->stack;
    const size_t n = s->n, first = p->batch->indices ? 0 : p->batch->first;
    double *packed = ro_scratch(w, n * n * s->lanes), *logs = ro_scratch(w, n * s->lanes);
    double *vectors = p->gradient ? ro_scratch(w, n * n * s->lanes) : NULL;
    double *total = ro_pack_zeros(s, n * n + 1, w);
    for (size_t at = begin; at < end; at += s->lanes) {
        ro_pack pack = ro_stack_pack(s, p->batch->indices, first + at, first + end);
        if (p->whole) {
            logs = c->logs + at * n;
            vectors = c->vectors + at * n * n;
        }
        s->kernels->pack(n, pack.matrices, packed);
        RO_TRY(ro_pack_relate(s, &p->base, &pack, packed, logs, vectors, w));
        if (!isnan(p->radius))
            reweigh(p, logs, &pack, sum + n * n, sum + n * n + 1);
        s->kernels->add_logs(n, pack.weights, logs, vectors, total + n * n * s->lanes,
                             vectors ? total : NULL, &w->arena);
    }
    s->kernels->fold(n * n + 1, total, sum);
    return RO_OK;
}

static ro_status median(void *created, const ro_batch *b, double radius, double *cost, double *held,
                        double *grad)
{
    cloud *c = created;
    const ro_stack *s = &c->stack;
    const size_t size = s->n * s->n;
    RO_ARENA_FRAME(&c->shared);
    pass p = {c,
              b,
              ro_pack_base_of(s, b->point, &c->shared),
              isnan(radius) && grad && !b->indices && b->count == s->count,
              grad != NULL,
              radius};
    const ro_mat total = ro_mat_real(ro_scratch(b->workspace, size + 2), s->n, s->n);
    if (p.whole)
        c->kept = NOTHING;
    const ro_job job = {pass_chunk, &p, b->count, ro_stack_grain(s, PASS_CUBES), size + 2, total.v};
    RO_TRY(ro_thread_pool_run(c->pool, ro_workspace_threads(b->workspace), &job));
    if (p.whole) {
        c->kept = SPECTRA;
        ro_vec_copy(size, b->x, c->kept_at);
    }
    *cost = total.v[size] / (isnan(radius) ? 2 : 1);
    *held = total.v[size + 1];
    if (grad) {
        ro_mat_mirror(total);
        ro_mat_scale(-1, total, total);
        ro_affine_colour(b->point, total, grad, b->workspace);
    }
    return RO_OK;
}

static ro_status sum(void *created, const ro_batch *b, double *cost, double *grad)
{
    return median(created, b, NAN, cost, &(double){0}, grad);
}

typedef struct {
    const cloud *cloud;
    const double *direction; /* whitened, in every lane */
} product;

static ro_status hessian_chunk(void *context, size_t begin, size_t end, double *sum,
                               ro_workspace *w)
{
    const product *p = context;
    const cloud *c = p->cloud;
    const ro_stack *s = &c->stack;
    const size_t n = s->n;
    double *total = ro_pack_zeros(s, n * n, w);
    for (size_t at = begin; at < end; at += s->lanes) {
        const ro_pack pack = ro_stack_pack(s, NULL, at, end);
        double *curvatures = c->curvatures + at * pairs(n);
        if (c->kept != CURVATURES)
            s->kernels->curvatures(n, pack.weights, c->logs + at * n, curvatures, &w->arena);
        s->kernels->add_hessian(n, pack.weights, curvatures, c->vectors + at * n * n, p->direction,
                                total, &w->arena);
    }
    s->kernels->fold(n * n, total, sum);
    return RO_OK;
}

static ro_status hessian(void *created, const ro_batch *b, const double *u, double *out)
{
    cloud *c = created;
    const ro_stack *s = &c->stack;
    const size_t size = s->n * s->n;
    double cost;
    if (c->kept == NOTHING || !ro_vec_equal(size, c->kept_at, b->x))
        RO_TRY(sum(c, b, &cost, out));
    RO_ARENA_FRAME(&c->shared);
    product p = {c, ro_pack_spread(s, ro_affine_whiten(b->point, u, b->workspace).v, &c->shared)};
    const ro_mat total = ro_mat_take(&b->workspace->arena, RO_REAL, s->n, s->n);
    const ro_job job = {hessian_chunk, &p,     s->count, ro_stack_grain(s, HESSIAN_CUBES),
                        size,          total.v};
    RO_TRY(ro_thread_pool_run(c->pool, ro_workspace_threads(b->workspace), &job));
    c->kept = CURVATURES;
    ro_mat_mirror(total);
    ro_affine_colour(b->point, total, out, b->workspace);
    return RO_OK;
}

const ro_cloud_ops ro_affine_cloud = {create, destroy, estimate, sum, hessian, median};

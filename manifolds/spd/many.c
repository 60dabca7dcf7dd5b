/* Operations on many small matrices, one in each vector lane, by the formulas of their
 * metrics. Powers of the manifold and the functions on batches run on these. */
#include "geometry/many.h"
#include "linalg/vector.h"
#include "manifolds/spd/metrics.h"
#include "manifolds/spd/packs.h"

#include <math.h>

enum { LARGEST_ORDER = 48, MOST_PACKS = 7 /* that an operation takes */ };

/* The items of one pack. Lanes past `count` repeat the last. */
typedef struct {
    const ro_pack_kernels *k;
    ro_cone_metric metric;
    size_t n, size;
    const ro_many *all;
    size_t first, count;
    ro_arena *arena;
} pack;

/* Each returns the lanes that it doubts. */
typedef unsigned operation(const pack *p);

static double *take(const pack *p)
{
    return ro_arena_take(p->arena, p->size * p->k->lanes);
}

static void locate(const pack *p, ro_strided array, double **items)
{
    double *item = array.values + p->first * array.stride;
    for (size_t l = 0; l < p->k->lanes; l++) {
        items[l] = item;
        item += l + 1 < p->count ? array.stride : 0;
    }
}

static double *load(const pack *p, ro_strided array)
{
    double *items[RO_MOST_LANES], *a = take(p);
    locate(p, array, items);
    p->k->gather(p->size, (const double *const *)items, a);
    return a;
}

static double *load_hermitian(const pack *p, ro_strided array)
{
    double *a = load(p, array);
    p->k->symmetrize(p->n, a);
    return a;
}

static void store(const pack *p, const double *a, ro_strided array)
{
    double *items[RO_MOST_LANES];
    locate(p, array, items);
    p->k->scatter(p->size, a, items);
}

/* The places of the matrices among a point's factors. The last two are the log-Euclidean metric's.
 */
enum { FACTOR, INVERSE, IMAGE, BASIS, SLOPES };

static ro_strided among_factors(const pack *p, ro_strided_points points, size_t place)
{
    return (ro_strided){points.factors.values + place * p->size, points.factors.stride};
}

static double *product(const pack *p, const double *a, const double *b)
{
    double *c = take(p);
    p->k->multiply(p->n, a, b, c);
    return c;
}

static double *whiten(const pack *p, const double *inverse, ro_strided u)
{
    double *a = load_hermitian(p, u);
    p->k->congruence(p->n, inverse, a, p->arena);
    return a;
}

static void store_coloured(const pack *p, ro_strided_points at, double *a)
{
    p->k->congruence(p->n, load(p, at.factors), a, p->arena);
    store(p, a, p->all->out);
}

static unsigned factor(const pack *p)
{
    double *a = load_hermitian(p, p->all->x.values), *inverse = take(p);
    const unsigned doubtful =
        p->k->factor(p->n, a, inverse, ro_cone_singular_condition(p->n), p->arena);
    store(p, a, p->all->x.factors);
    store(p, inverse, among_factors(p, p->all->x, INVERSE));
    return doubtful;
}

static unsigned contains(const pack *p)
{
    return p->k->check_and_symmetrize(p->n, load(p, p->all->x.values), RO_CONE_ASYMMETRY);
}

static unsigned project(const pack *p)
{
    store(p, load_hermitian(p, p->all->in[0]), p->all->out);
    return 0;
}

static bool is_square(const pack *p)
{
    const ro_strided *in = p->all->in;
    return in[0].values == in[1].values && in[0].stride == in[1].stride;
}

static unsigned store_dot(const pack *p, const double *a, const double *b)
{
    double products[RO_MOST_LANES];
    p->k->dot(p->size, a, b, products);
    for (size_t l = 0; l < p->count; l++)
        *ro_item(p->all->out, p->first + l) = products[l];
    return 0;
}

static unsigned inner(const pack *p)
{
    const double *inverse = load(p, among_factors(p, p->all->x, INVERSE));
    const double *u = whiten(p, inverse, p->all->in[0]);
    return store_dot(p, u, is_square(p) ? u : whiten(p, inverse, p->all->in[1]));
}

/* sym(A X) */
static unsigned store_times_point(const pack *p, const double *a, const double *x)
{
    double *out = product(p, a, x);
    p->k->symmetrize(p->n, out);
    store(p, out, p->all->out);
    return 0;
}

static unsigned convert_gradient(const pack *p)
{
    const double *x = load(p, p->all->x.values);
    return store_times_point(p, product(p, x, load_hermitian(p, p->all->in[0])), x);
}

static unsigned convert_hessian(const pack *p)
{
    const ro_strided *in = p->all->in;
    const double *x = load(p, p->all->x.values);
    double *left = product(p, x, load_hermitian(p, in[1]));
    const double *u = load(p, in[2]), *bend = product(p, u, load_hermitian(p, in[0]));
    ro_vec_add(p->size * p->k->lanes, 1, left, 1, bend, left);
    return store_times_point(p, left, x);
}

static unsigned exponential(const pack *p)
{
    double *a = whiten(p, load(p, among_factors(p, p->all->x, INVERSE)), p->all->in[0]);
    const unsigned doubtful = p->k->exponential(p->n, load(p, p->all->x.factors), a, p->arena);
    store(p, a, p->all->out);
    return doubtful;
}

static unsigned transport(const pack *p)
{
    store_coloured(p, p->all->y,
                   whiten(p, load(p, among_factors(p, p->all->x, INVERSE)), p->all->in[0]));
    return 0;
}

/* Adds the squared distances to `squares`, and the whitened logarithms to `sum` unless NULL. */
static unsigned measure(const pack *p, double *squares, double *sum)
{
    ro_pencils e = {p->n, 1, .condition = RO_TRUSTED_CONDITION};
    e.a = load_hermitian(p, p->all->y.values);
    e.x = load_hermitian(p, p->all->x.values);
    e.whitener = load(p, among_factors(p, p->all->x, INVERSE));
    e.logs = take(p);
    e.vectors = sum ? take(p) : NULL;
    const unsigned doubtful = p->k->generalized_eigen(&e, p->arena);
    p->k->add_composed(p->n, NULL, e.logs, e.vectors, squares, sum, p->arena);
    return doubtful;
}

static unsigned distance(const pack *p)
{
    double squares[RO_MOST_LANES] = {0};
    const unsigned doubtful = measure(p, squares, NULL);
    for (size_t l = 0; l < p->count; l++)
        *ro_item(p->all->out, p->first + l) = sqrt(squares[l]);
    return doubtful;
}

static unsigned logarithm(const pack *p)
{
    double squares[RO_MOST_LANES] = {0}, *a = take(p);
    ro_vec_zero(p->size * p->k->lanes, a);
    const unsigned doubtful = measure(p, squares, a);
    p->k->mirror(p->n, a);
    store_coloured(p, p->all->x, a);
    return doubtful;
}

/* ---- The flat metrics */

/* Takes a tangent vector at these points into the chart, or back. */
static double *through_chart(const pack *p, ro_strided_points at, bool inward, double *a)
{
    RO_ARENA_FRAME(p->arena);
    if (p->metric == RO_LOG_EUCLIDEAN)
        p->k->weigh(p->n, load(p, among_factors(p, at, BASIS)),
                    load(p, among_factors(p, at, SLOPES)), inward, a, p->arena);
    else
        p->k->log_cholesky_slope(p->n, load(p, at.factors),
                                 inward ? load(p, among_factors(p, at, INVERSE)) : NULL, a,
                                 p->arena);
    return a;
}

static double *push(const pack *p, size_t input)
{
    return through_chart(p, p->all->x, true, load_hermitian(p, p->all->in[input]));
}

static unsigned chart_inner(const pack *p)
{
    const double *u = push(p, 0);
    return store_dot(p, u, is_square(p) ? u : push(p, 1));
}

static unsigned chart_transport(const pack *p)
{
    store(p, through_chart(p, p->all->y, false, push(p, 0)), p->all->out);
    return 0;
}

/* The derivative of expm is its own adjoint. */
static unsigned log_euclidean_gradient(const pack *p)
{
    double *dual = through_chart(p, p->all->x, false, load_hermitian(p, p->all->in[0]));
    store(p, through_chart(p, p->all->x, false, dual), p->all->out);
    return 0;
}

#define CONE_OPERATIONS                                                                            \
    [RO_OP_CONTAINS] = contains, [RO_OP_PROBE] = contains, [RO_OP_PROJECT] = project
#define CHART_OPERATIONS                                                                           \
    CONE_OPERATIONS, [RO_OP_INNER] = chart_inner, [RO_OP_TRANSPORT] = chart_transport,             \
                     [RO_OP_PARALLEL_TRANSPORT] = chart_transport

/* What `apply_hessian` is given by default is the gradient itself. */
static operation *const operations[][RO_MOST_OPERATIONS] = {
    [RO_AFFINE] =
        {CONE_OPERATIONS, [RO_OP_FACTOR] = factor, [RO_OP_INNER] = inner,
         [RO_OP_CONVERT_GRADIENT] = convert_gradient, [RO_OP_CONVERT_HESSIAN] = convert_hessian,
         [RO_OP_APPLY_HESSIAN] = convert_hessian, [RO_OP_RETRACT] = exponential,
         [RO_OP_EXP] = exponential, [RO_OP_DIFFERENCE] = logarithm,
         [RO_OP_INVERSE_RETRACT] = logarithm, [RO_OP_LOG] = logarithm, [RO_OP_DIST] = distance,
         [RO_OP_TRANSPORT] = transport},
    [RO_LOG_EUCLIDEAN] = {CHART_OPERATIONS, [RO_OP_CONVERT_GRADIENT] = log_euclidean_gradient},
    [RO_LOG_CHOLESKY] = {CHART_OPERATIONS},
    [RO_BURES] = {CONE_OPERATIONS}};

static ro_status run(ro_operation op, const ro_many *all, ro_workspace *w)
{
    const ro_cone_set s = ro_cone_set_of(all->manifold, all->count, NULL, NULL);
    const ro_cone_metric metric = ((const ro_cone *)all->manifold->data)->metric;
    for (size_t first = 0; first < all->count; first += s.lanes) {
        const size_t count = ro_min(all->count - first, s.lanes), mark = w->arena.used;
        const pack p = {s.kernels, metric, s.n, s.size, all, first, count, &w->arena};
        const unsigned doubtful = s.lanes > 1 ? operations[metric][op](&p) : 1;
        ro_arena_release(&w->arena, mark);
        for (size_t l = 0; l < count && doubtful >> l; l++)
            if (doubtful >> l & 1)
                RO_TRY(ro_many_item(op, all, first + l, w));
    }
    return RO_OK;
}

void ro_cone_add_lanes(ro_cone cone, ro_manifold_ops *ops, ro_manifold_sizes *sizes)
{
    if (cone.n > LARGEST_ORDER)
        return;
    for (size_t op = 0; op < RO_MOST_OPERATIONS; op++)
        if (operations[cone.metric][op])
            ops->many[op] = run;
    sizes->scratch_size += ro_pack_scratch(cone.field, cone.n) +
                           (size_t)RO_MOST_LANES * MOST_PACKS * (sizes->point_size + 1);
}

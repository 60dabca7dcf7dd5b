/* Hyperbolic space of curvature -1, as the Poincaré ball and as the hyperboloid (Ungar, 2008).
 *
 * The geodesics are written once, in terms that keep their digits far from the origin. A point's
 * factors are its place p in the ball and then the gap 1 - |p|^2. A tangent vector is carried to
 * the origin, where the metric is Euclidean. */
#include "manifolds/shape.h"

typedef struct {
    ro_shape shape;
    size_t n;
    bool ball;
} model;

static const model *model_of(const ro_point *x)
{
    return ro_point_data(x);
}

static double gap(const ro_point *x)
{
    return x->factors[model_of(x)->n];
}

/* 1 - |p|^2, from the exact squares of each entry's two halves, summed with their errors. */
static double exact_gap(size_t n, const double *p)
{
    double sum = 1, error = 0;
    for (size_t i = 0; i < n; i++) {
        const double high = (float)p[i], low = p[i] - high, next = sum - high * high;
        error += ((sum - next) - high * high) - low * (2 * high + low);
        sum = next;
    }
    return sum + error;
}

static ro_status factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w)
{
    (void)w;
    const model *h = m->data;
    const size_t n = h->n;
    if (!h->ball) {
        factors[n] = 2 / (1 + hypot(1, ro_vec_norm(n, x + 1)));
        ro_vec_scale(n, factors[n] / 2, x + 1, factors);
        return RO_OK;
    }
    const double square = ro_vec_dot(n, x, x);
    ro_vec_copy(n, x, factors);
    factors[n] = square < 0.9 || square > 2 ? 1 - square : exact_gap(n, x);
    if (factors[n] > 0)
        return RO_OK;
    return ro_fail(RO_NOT_ON_MANIFOLD, "the length is %.8g, not under 1", ro_vec_norm(n, x));
}

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    (void)w;
    const double height = 2 / gap(x) - 1;
    if (model_of(x)->ball || fabs(x->values[0] - height) <= RO_SLACK * height)
        return RO_OK;
    return ro_fail(RO_NOT_ON_MANIFOLD, "entry 0 is %.8g, where the hyperboloid has %.8g",
                   x->values[0], height);
}

/* Makes v.d the given product, which is known more accurately than v, if d is not short. */
static void correct(size_t n, const double *d, double product, double *v)
{
    const double square = ro_vec_dot(n, d, d);
    if (square > 0.5)
        ro_vec_add(n, 1, v, (product - ro_vec_dot(n, v, d)) / square, d, v);
}

/* The tangent vector u at the origin, in new scratch. */
static double *to_origin(const ro_point *x, const double *u, ro_workspace *w)
{
    const model *h = model_of(x);
    double *e = ro_scratch(w, h->n);
    if (h->ball) {
        ro_vec_scale(h->n, 2 / gap(x), u, e);
    } else {
        ro_vec_add(h->n, 1, u + 1, -u[0], x->factors, e);
        correct(h->n, x->factors, u[0] * gap(x) / 2, e);
    }
    return e;
}

/* u = the vector t e at the origin, carried to x. */
static void from_origin(const ro_point *x, double t, const double *e, double *u)
{
    const model *h = model_of(x);
    if (h->ball) {
        ro_vec_scale(h->n, t * gap(x) / 2, e, u);
    } else {
        u[0] = t * ro_vec_dot(h->n, x->values + 1, e);
        ro_vec_add(h->n, t, e, u[0], x->factors, u + 1);
    }
}

/* x = the point at p, whose gap is given. */
static void place(const model *h, const double *p, double its_gap, double *x)
{
    if (h->ball) {
        ro_vec_copy(h->n, p, x);
    } else {
        ro_vec_scale(h->n, 2 / its_gap, p, x + 1);
        x[0] = hypot(1, ro_vec_norm(h->n, x + 1));
    }
}

/* About 1 from the origin. */
static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    const model *h = m->data;
    double *p = ro_scratch(w, h->n);
    ro_random_normal(w, h->n, p);
    const double length = ro_vec_norm(h->n, p), radius = tanh(length / sqrt((double)h->n) / 2);
    ro_vec_scale(h->n, radius / length, p, p);
    place(h, p, 1 - radius * radius, x);
    return RO_OK;
}

static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    double *e = ro_scratch(w, model_of(x)->n);
    ro_random_normal(w, model_of(x)->n, e);
    from_origin(x, 1, e, u);
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    const model *h = model_of(x);
    if (h->ball)
        return 4 * ro_vec_dot(h->n, u, v) / (gap(x) * gap(x));
    return ro_vec_dot(h->n, to_origin(x, u, w), to_origin(x, v, w));
}

/* z + <x, z> x, in Minkowski's product. */
static void project_hyperboloid(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    (void)w;
    const size_t n = model_of(x)->n;
    ro_vec_add(n + 1, 1, z, ro_vec_dot(n, x->values + 1, z + 1) - x->values[0] * z[0], x->values,
               u);
}

/* The adjoint of from_origin, and then from_origin. */
static void convert_gradient(const ro_point *x, const double *egrad, double *grad, ro_workspace *w)
{
    const model *h = model_of(x);
    if (h->ball) {
        from_origin(x, gap(x) / 2, egrad, grad);
        return;
    }
    double *e = ro_scratch(w, h->n);
    const double radial = egrad[0] + ro_vec_dot(h->n, x->factors, egrad + 1);
    ro_vec_add(h->n, 1, egrad + 1, radial, x->values + 1, e);
    from_origin(x, 1, e, grad);
}

/* The gradient of  ehess - (2 / gap) ((p.u) g + (g.u) p - (g.p) u),  for g = egrad. */
static ro_status ball_hessian(const ro_point *x, const double *egrad, const double *ehess,
                              const double *u, double *hess, ro_workspace *w)
{
    (void)w;
    const size_t n = model_of(x)->n;
    const double *p = x->values, half = gap(x) / 2;
    ro_vec_add(n, half * half, ehess, -half * ro_vec_dot(n, p, u), egrad, hess);
    ro_vec_add(n, 1, hess, -half * ro_vec_dot(n, egrad, u), p, hess);
    ro_vec_add(n, 1, hess, half * ro_vec_dot(n, egrad, p), u, hess);
    return RO_OK;
}

/* The gradient of ehess, plus (x.egrad) u. */
static ro_status hyperboloid_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                     const double *u, double *hess, ro_workspace *w)
{
    convert_gradient(x, ehess, hess, w);
    ro_vec_add(model_of(x)->n + 1, 1, hess, ro_flat_inner(x, x->values, egrad, w), u, hess);
    return RO_OK;
}

/* Möbius addition of r e, where |e| = 1 and r = tanh(|u| / 2): with s = e + r p, the end is
 * p + gap r s / |s|^2, and its gap is gap (1 - r^2) / |s|^2. */
static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    const model *h = model_of(x);
    double *s = to_origin(x, u, w);
    const double length = ro_vec_norm(h->n, s);
    if (length < DBL_MIN) {
        place(h, x->factors, gap(x), y);
        return RO_OK;
    }
    const double r = tanh(length / 2), secant = 1 / cosh(length / 2);
    ro_vec_add(h->n, 1 / length, s, r, x->factors, s);
    const double ratio = gap(x) / ro_vec_dot(h->n, s, s);
    ro_vec_add(h->n, 1, x->factors, ratio * r, s, s);
    place(h, s, ratio * secant * secant, y);
    return RO_OK;
}

/* The chord q - p, in new scratch. On the hyperboloid p and q are rounded, but their gaps are not,
 * and these give the radial part: (q - p).(q + p) = gap(p) - gap(q). */
static double *chord(const ro_point *x, const ro_point *y, ro_workspace *w)
{
    const size_t n = model_of(x)->n;
    double *c = ro_scratch(w, n);
    ro_vec_add(n, 1, y->factors, -1, x->factors, c);
    if (!model_of(x)->ball) {
        double *sum = ro_scratch(w, n);
        ro_vec_add(n, 1, y->factors, 1, x->factors, sum);
        correct(n, sum, gap(x) - gap(y), c);
    }
    return c;
}

static double span(const ro_point *x, const ro_point *y, double chord_length)
{
    return 2 * asinh(chord_length / (sqrt(gap(x)) * sqrt(gap(y))));
}

static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    *d = span(x, y, ro_vec_norm(model_of(x)->n, chord(x, y, w)));
    return RO_OK;
}

/* In new scratch, the direction at the origin in which the geodesic along the chord c leaves x. */
static double *heading(const ro_point *x, const double *c, double length, ro_workspace *w)
{
    double *e = ro_scratch(w, model_of(x)->n);
    ro_vec_add(model_of(x)->n, gap(x) / length, c, -length, x->factors, e);
    return e;
}

static ro_status logarithm(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    const size_t n = model_of(x)->n;
    const double *c = chord(x, y, w), length = ro_vec_norm(n, c);
    if (length < DBL_MIN) {
        from_origin(x, 0, c, u);
        return RO_OK;
    }
    const double *e = heading(x, c, length, w);
    from_origin(x, span(x, y, length) / ro_vec_norm(n, e), e, u);
    return RO_OK;
}

static void reflect(size_t n, const double *normal, double *v)
{
    const double length = ro_vec_norm(n, normal);
    ro_vec_add(n, 1, v, -2 * (ro_vec_dot(n, normal, v) / length) / length, normal, v);
}

/* In the ball the geodesic is a circular arc, and a vector turns with it: by twice the angle from
 * the heading to the chord. */
static ro_status parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                    double *v, ro_workspace *w)
{
    const size_t n = model_of(x)->n;
    const double *c = chord(x, y, w), length = ro_vec_norm(n, c);
    double *e = to_origin(x, u, w);
    if (length >= DBL_MIN) {
        reflect(n, heading(x, c, length, w), e);
        reflect(n, c, e);
    }
    from_origin(y, 1, e, v);
    return RO_OK;
}

static ro_status create(ro_manifold **m, const char *name, size_t n, bool ball, const char *options)
{
    RO_TRY(ro_shape_begin(m, &(ro_shape){RO_REAL, n, 1}, NULL, options, NULL));
    const model h = {{RO_REAL, n + !ball, 1}, n, ball};
    const ro_manifold_ops ops = {.size = sizeof ops,
                                 .name = name,
                                 .contains = contains,
                                 .random_point = random_point,
                                 .inner = inner,
                                 .project = ball ? ro_flat_project : project_hyperboloid,
                                 .convert_gradient = convert_gradient,
                                 .retract = exponential,
                                 .factor = factor,
                                 .random_tangent = random_tangent,
                                 .transport = parallel_transport,
                                 .difference = logarithm,
                                 .exp = exponential,
                                 .log = logarithm,
                                 .dist = distance,
                                 .parallel_transport = parallel_transport,
                                 .inverse_retract = logarithm,
                                 .convert_hessian = ball ? ball_hessian : hyperboloid_hessian};
    const ro_manifold_sizes sizes = {n, h.shape.rows, .factors_size = n + 1,
                                     .scratch_size = 4 * (n + RO_ARENA_ALIGNMENT)};
    return ro_manifold_create(m, &ops, &sizes, &h, sizeof h);
}

ro_status ro_hyperboloid_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "hyperboloid", n, false, options);
}

ro_status ro_poincare_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "poincare", n, true, options);
}

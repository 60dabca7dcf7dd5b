/* Matrices whose rows have length 1, with the Frobenius metric (Boumal, "An introduction to
 * optimization on smooth manifolds", section 7.2). One row is the sphere, and several are the
 * oblique manifold. A complex row is a real one of twice the length, so the circles are rows too.
 */
#include "manifolds/sphere.h"

static size_t width(const ro_manifold *m)
{
    const ro_shape *s = m->data;
    return s->field * s->cols;
}

/* i runs over the starts of the rows, each of n doubles. */
#define EACH_ROW(i, n, m)                                                                          \
    for (size_t i = 0, (n) = width(m); (i) < (m)->sizes.point_size; (i) += (n))

/* A call through the kernel table costs more than a short row's arithmetic. */
enum { SHORT_ROW = 8 };

static inline double dot(size_t n, const double *x, const double *y)
{
    if (n == 2)
        return x[0] * y[0] + x[1] * y[1];
    if (n > SHORT_ROW)
        return ro_vec_dot(n, x, y);
    double sum = 0;
    for (size_t j = 0; j < n; j++)
        sum += x[j] * y[j];
    return sum;
}

static inline void add(size_t n, double a, const double *x, double b, const double *y, double *out)
{
    if (n == 2) {
        const double first = a * x[0] + b * y[0], second = a * x[1] + b * y[1];
        out[0] = first;
        out[1] = second;
    } else if (n > SHORT_ROW) {
        ro_vec_add(n, a, x, b, y, out);
    } else {
        for (size_t j = 0; j < n; j++)
            out[j] = a * x[j] + b * y[j];
    }
}

static inline double length(size_t n, const double *x)
{
    const double square = dot(n, x, x);
    return square > 1e-290 && square < INFINITY ? sqrt(square) : ro_vec_norm(n, x);
}

static void normalize(const ro_manifold *m, double *x)
{
    EACH_ROW (i, n, m)
        add(n, 1 / length(n, x + i), x + i, 0, x + i, x + i);
}

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    (void)w;
    EACH_ROW (i, n, x->manifold) {
        const double *row = x->values + i;
        if (fabs(dot(n, row, row) - 1) <= RO_SLACK)
            continue;
        ro_fail(RO_NOT_ON_MANIFOLD, "the length is %.8g, not 1", length(n, row));
        return ro_matrix(x).rows > 1 ? ro_blame_at("row", i / n, RO_NOT_ON_MANIFOLD)
                                     : RO_NOT_ON_MANIFOLD;
    }
    return RO_OK;
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    ro_random_normal(w, m->sizes.point_size, x);
    normalize(m, x);
    return RO_OK;
}

/* z - (x.z) x */
static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    (void)w;
    EACH_ROW (i, n, x->manifold)
        add(n, 1, z + i, -dot(n, x->values + i, z + i), x->values + i, u + i);
}

/* P(ehess - (x.egrad) u) */
static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    EACH_ROW (i, n, x->manifold)
        add(n, 1, ehess + i, -dot(n, x->values + i, egrad + i), u + i, hess + i);
    project(x, hess, hess, w);
    return RO_OK;
}

/* (x + u) / |x + u| */
static ro_status retract(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    ro_flat_step(x, u, y, w);
    normalize(x->manifold, y);
    return RO_OK;
}

/* y / (x.y) - x */
static ro_status inverse_retract(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    (void)w;
    EACH_ROW (i, n, x->manifold) {
        const double cosine = dot(n, x->values + i, y->values + i);
        if (!(cosine > 0))
            return ro_fail(RO_UNDEFINED, "no retraction turns by a right angle or more");
        add(n, 1 / cosine, y->values + i, -1, x->values + i, u + i);
    }
    return RO_OK;
}

/* cos |u| x + sinc |u| u */
static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    (void)w;
    EACH_ROW (i, n, x->manifold) {
        const double t = length(n, u + i);
        add(n, cos(t), x->values + i, ro_sinc(t), u + i, y + i);
    }
    normalize(x->manifold, y);
    return RO_OK;
}

typedef struct {
    double cosine, sine;
} arc;

/* normal = the part of y that is normal to x. It comes from the shorter of y - x and y + x, which
 * keeps all its digits. */
static inline arc measure(size_t n, const double *x, const double *y, double *normal)
{
    const double cosine = dot(n, x, y);
    add(n, 1, y, cosine < 0 ? 1 : -1, x, normal);
    add(n, 1, normal, -dot(n, x, normal), x, normal);
    return (arc){cosine, length(n, normal)};
}

/* The arc tangent of a quotient is faster than atan2, and as accurate. */
static inline double angle(arc a)
{
    const double acute = atan(a.sine / fabs(a.cosine));
    return a.cosine < 0 ? M_PI - acute : acute;
}

static ro_status check_unique(arc a)
{
    if (a.cosine < 0 && a.sine < 4 * DBL_EPSILON)
        return ro_fail(RO_UNDEFINED, "the points are opposite: no one geodesic is the shortest");
    return RO_OK;
}

static ro_status logarithm(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    (void)w;
    EACH_ROW (i, n, x->manifold) {
        const arc a = measure(n, x->values + i, y->values + i, u + i);
        RO_TRY(check_unique(a));
        if (a.sine > 0)
            add(n, angle(a) / a.sine, u + i, 0, u + i, u + i);
    }
    return RO_OK;
}

/* The cosine alone is enough away from 0 and pi. */
static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    const size_t rows = ro_matrix(x).rows, n = width(x->manifold);
    double *normal = ro_scratch(w, n), *angles = ro_scratch(w, rows);
    for (size_t i = 0; i < rows; i++) {
        const double *from = x->values + i * n, *to = y->values + i * n, cosine = dot(n, from, to);
        angles[i] = fabs(cosine) < 0.7 ? acos(cosine) : angle(measure(n, from, to, normal));
    }
    *d = length(rows, angles);
    return RO_OK;
}

/* u - (e.u) ((1 - cos t) e + sin t x), where the geodesic leaves along e and has length t. */
static ro_status parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                    double *v, ro_workspace *w)
{
    (void)w;
    EACH_ROW (i, n, x->manifold) {
        const arc a = measure(n, x->values + i, y->values + i, v + i);
        RO_TRY(check_unique(a));
        const double along = dot(n, v + i, u + i);
        const double bend = a.cosine < 0 ? (1 - a.cosine) / (a.sine * a.sine) : 1 / (1 + a.cosine);
        add(n, -along * bend, v + i, -along, x->values + i, v + i);
        add(n, 1, v + i, 1, u + i, v + i);
    }
    return RO_OK;
}

const ro_manifold_ops ro_sphere_ops = {.size = sizeof ro_sphere_ops,
                                       .contains = contains,
                                       .random_point = random_point,
                                       .inner = ro_flat_inner,
                                       .project = project,
                                       .convert_gradient = project,
                                       .retract = retract,
                                       .norm = ro_flat_norm,
                                       .exp = exponential,
                                       .log = logarithm,
                                       .dist = distance,
                                       .parallel_transport = parallel_transport,
                                       .inverse_retract = inverse_retract,
                                       .convert_hessian = convert_hessian};

static ro_status create(ro_manifold **m, const char *name, ro_shape s, const char *options)
{
    RO_TRY(ro_shape_begin(m, &s, NULL, options, NULL));
    ro_manifold_ops ops = ro_sphere_ops;
    ops.name = name;
    const size_t size = ro_shape_size(s);
    const ro_manifold_sizes sizes = {size - s.rows, size, .scratch_size = size + s.rows + 16};
    return ro_manifold_create(m, &ops, &sizes, &s, sizeof s);
}

ro_status ro_sphere_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "sphere", (ro_shape){RO_REAL, 1, n}, options);
}

ro_status ro_complex_sphere_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "complex-sphere", (ro_shape){RO_COMPLEX, 1, n}, options);
}

ro_status ro_oblique_create(ro_manifold **m, size_t rows, size_t cols, const char *options)
{
    return create(m, "oblique", (ro_shape){RO_REAL, rows, cols}, options);
}

ro_status ro_circle_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "circle", (ro_shape){RO_COMPLEX, n, 1}, options);
}

/* Matrices whose rows have length 1, with the Frobenius metric (Boumal, "An introduction to
 * optimization on smooth manifolds", section 7.2). One row is the sphere, and several are the
 * oblique manifold. A complex row is a real one of twice the length, so the circles are rows too.
 */
#include "manifolds/sphere.h"

#include "geometry/chords.h"
#include "manifolds/closed_forms.h"

static size_t width(const ro_manifold *m)
{
    const ro_shape *s = m->data;
    return s->field * s->cols;
}

/* Rows go in blocks that stay in the cache. Each formula below is written on a block, and a number
 * in it is an array, with an entry for each row. */
enum { MOST_ROWS = 128, BLOCK_SIZE = 1024 };

typedef double numbers[MOST_ROWS];

typedef struct {
    size_t rows, n;
    size_t first, at; /* its first row, and where that begins in an array */
} block;

static block block_at(const ro_manifold *m, size_t first)
{
    const size_t n = width(m), left = ((const ro_shape *)m->data)->rows - first;
    if (left < 2)
        return (block){left, n, first, first * n};
    const size_t fitting = ro_max(BLOCK_SIZE / n / RO_MOST_LANES * RO_MOST_LANES, 1);
    return (block){ro_min(left, ro_min(fitting, MOST_ROWS)), n, first, first * n};
}

#define EACH_BLOCK(b, m)                                                                           \
    for (block b = block_at(m, 0); (b).rows > 0; (b) = block_at(m, (b).first + (b).rows))

#define EIGHT(x) x, x, x, x, x, x, x, x
static const numbers zeros, ones = {EIGHT(EIGHT(1)), EIGHT(EIGHT(1))};

static void dot(block b, const double *x, const double *y, double *out)
{
    ro_rows_dot(b.rows, b.n, x + b.at, y + b.at, b.n, out);
}

/* out = s x + t y */
static void add(block b, const double *s, const double *x, const double *t, const double *y,
                double *out)
{
    ro_rows_add(b.rows, b.n, s, x + b.at, t, y + b.at, out + b.at);
}

static void length(block b, const double *x, double *out)
{
    dot(b, x, x, out);
    if (ro_vec_within(b.rows, out, 1e-290, DBL_MAX))
        ro_vec_map(RO_SQRT, b.rows, out, out);
    else
        for (size_t i = 0; i < b.rows; i++)
            out[i] = ro_vec_norm(b.n, x + b.at + i * b.n);
}

static void normalize(block b, double *x)
{
    numbers t;
    length(b, x, t);
    ro_vec_combine(RO_OVER, b.rows, ones, t, t);
    add(b, t, x, zeros, x, x);
}

/* out = z - (x.g) u */
static void subtract(block b, const double *z, const double *x, const double *g, const double *u,
                     double *out)
{
    numbers t;
    dot(b, x, g, t);
    ro_vec_scale(b.rows, -1, t, t);
    add(b, ones, z, t, u, out);
}

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (b, x->manifold) {
        numbers t;
        dot(b, x->values, x->values, t);
        if (ro_vec_within(b.rows, t, 1 - RO_SLACK, 1 + RO_SLACK))
            continue;
        size_t i = 0;
        while (ro_vec_within(1, t + i, 1 - RO_SLACK, 1 + RO_SLACK))
            i++;
        length(b, x->values, t);
        ro_fail(RO_NOT_ON_MANIFOLD, "the length is %.8g, not 1", t[i]);
        return ro_matrix(x).rows > 1 ? ro_blame_at("row", b.first + i, RO_NOT_ON_MANIFOLD)
                                     : RO_NOT_ON_MANIFOLD;
    }
    return RO_OK;
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    ro_random_normal(w, m->sizes.point_size, x);
    EACH_BLOCK (b, m)
        normalize(b, x);
    return RO_OK;
}

/* z - (x.z) x */
static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (b, x->manifold)
        subtract(b, z, x->values, z, x->values, u);
}

/* P(ehess - (x.egrad) u) */
static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (b, x->manifold) {
        subtract(b, ehess, x->values, egrad, u, hess);
        subtract(b, hess, x->values, hess, x->values, hess);
    }
    return RO_OK;
}

/* (x + u) / |x + u| */
static ro_status retract(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (b, x->manifold) {
        ro_vec_add(b.rows * b.n, 1, x->values + b.at, 1, u + b.at, y + b.at);
        normalize(b, y);
    }
    return RO_OK;
}

/* y / (x.y) - x */
static ro_status inverse_retract(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (b, x->manifold) {
        numbers s, t;
        dot(b, x->values, y->values, s);
        if (!ro_vec_within(b.rows, s, DBL_MIN, INFINITY))
            return ro_fail(RO_UNDEFINED, "no retraction turns by a right angle or more");
        ro_vec_combine(RO_OVER, b.rows, ones, s, s);
        ro_vec_scale(b.rows, -1, ones, t);
        add(b, s, y->values, t, x->values, u);
    }
    return RO_OK;
}

/* cos |u| x + sinc |u| u */
static ro_status exponential(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (b, x->manifold) {
        numbers s, t;
        length(b, u, t);
        ro_vec_map(RO_COS, b.rows, t, s);
        ro_vec_map(RO_SINC, b.rows, t, t);
        add(b, s, x->values, t, u, y);
        normalize(b, y);
    }
    return RO_OK;
}

typedef struct {
    numbers cosine, sine;
} arc;

/* normal = the part of y that is normal to x. It comes from the shorter of y - x and y + x, which
 * keeps all its digits. */
static void measure(block b, const double *x, const double *y, double *normal, arc *a)
{
    dot(b, x, y, a->cosine);
    ro_vec_map(RO_SIGN, b.rows, a->cosine, a->sine);
    ro_vec_scale(b.rows, -1, a->sine, a->sine);
    add(b, ones, y, a->sine, x, normal);
    subtract(b, normal, x, normal, x, normal);
    length(b, normal, a->sine);
}

/* A sine of 0 becomes the least number, which can divide. */
static ro_status check_unique(block b, arc *a)
{
    if (ro_vec_within(b.rows, a->sine, 4 * DBL_EPSILON, INFINITY))
        return RO_OK;
    for (size_t i = 0; i < b.rows; i++) {
        if (a->cosine[i] < 0 && a->sine[i] < 4 * DBL_EPSILON)
            return ro_fail(RO_UNDEFINED,
                           "the points are opposite: no one geodesic is the shortest");
        a->sine[i] = fmax(a->sine[i], DBL_MIN);
    }
    return RO_OK;
}

static ro_status logarithm(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (b, x->manifold) {
        arc a;
        numbers t;
        measure(b, x->values, y->values, u, &a);
        RO_TRY(check_unique(b, &a));
        ro_vec_combine(RO_ANGLE, b.rows, a.sine, a.cosine, t);
        ro_vec_combine(RO_OVER, b.rows, t, a.sine, t);
        add(b, t, u, zeros, u, u);
    }
    return RO_OK;
}

static void measure_angles(size_t rows, size_t n, const double *x, const double *y, double *normal,
                           double *angles)
{
    arc a;
    measure((block){rows, n, 0, 0}, x, y, normal, &a);
    ro_vec_combine(RO_ANGLE, rows, a.sine, a.cosine, angles);
}

/* sine^2 = |x|^2 |y|^2 - cosine^2 leaves about eps t / sin t in the square of an angle t. That is
 * too much only near pi, or if most angles are small. */
static void find_angles(block b, const double *x, const double *y, double *normal, double *angles)
{
    arc a;
    dot(b, x, y, a.cosine);
    if (ro_vec_within(b.rows, a.cosine, -0.7, 0.7)) { /* here the lengths hardly count */
        ro_vec_combine(RO_ARC, b.rows, ones, a.cosine, angles);
        return;
    }
    dot(b, x, x, a.sine);
    dot(b, y, y, angles);
    ro_vec_combine(RO_TIMES, b.rows, a.sine, angles, a.sine);
    ro_vec_combine(RO_ARC, b.rows, a.sine, a.cosine, angles);
    if (b.rows == 1 || ro_vec_dot(b.rows, angles, angles) < 0.6 * (double)b.rows)
        measure_angles(b.rows, b.n, x + b.at, y + b.at, normal, angles);
    else if (!ro_vec_within(b.rows, angles, 0, 3.13))
        for (size_t i = 0, at = b.at; i < b.rows; i++, at += b.n)
            if (angles[i] > 3.13)
                measure_angles(1, b.n, x + at, y + at, normal, angles + i);
}

static ro_status distance(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    double *angles = ro_scratch(w, ro_matrix(x).rows);
    double *normal = ro_scratch(w, block_at(x->manifold, 0).rows * width(x->manifold));
    EACH_BLOCK (b, x->manifold)
        find_angles(b, x->values, y->values, normal, angles + b.first);
    *d = ro_vec_norm(ro_matrix(x).rows, angles);
    return RO_OK;
}

/* u - (e.u) ((1 - cos t) e + sin t x), where the geodesic leaves along e and has length t. */
static ro_status parallel_transport(const ro_point *x, const ro_point *y, const double *u,
                                    double *v, ro_workspace *w)
{
    (void)w;
    EACH_BLOCK (b, x->manifold) {
        arc a;
        numbers along, bend;
        measure(b, x->values, y->values, v, &a);
        RO_TRY(check_unique(b, &a));
        dot(b, v, u, along);
        ro_vec_scale(b.rows, -1, along, along);
        for (size_t i = 0; i < b.rows; i++) {
            const double c = a.cosine[i];
            bend[i] = along[i] * (c < 0 ? (1 - c) / (a.sine[i] * a.sine[i]) : 1 / (1 + c));
        }
        add(b, bend, v, along, x->values, v);
        add(b, ones, v, ones, u, v);
    }
    return RO_OK;
}

static ro_status project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    (void)w;
    const size_t n = width(m), rows = m->sizes.point_size / n;
    for (size_t i = 0; i < rows; i++) {
        const double norm = ro_vec_norm(n, z + i * n);
        if (!(norm >= DBL_MIN && norm <= DBL_MAX)) {
            ro_fail(RO_NOT_ON_MANIFOLD, "the length is %g, which gives no direction", norm);
            return rows > 1 ? ro_blame_at("row", i, RO_NOT_ON_MANIFOLD) : RO_NOT_ON_MANIFOLD;
        }
        ro_vec_scale(n, 1 / norm, z + i * n, x + i * n);
    }
    return RO_OK;
}

/* For each row, the other columns of the reflection that takes the first unit vector to -+x. */
static void basis(const ro_point *x, double *e, ro_workspace *w)
{
    (void)w;
    const size_t n = width(x->manifold), size = x->manifold->sizes.point_size;
    ro_vec_zero(x->manifold->sizes.dimension * size, e);
    for (size_t at = 0; at < size; at += n) {
        const double *row = x->values + at;
        for (size_t j = 1; j < n; j++, e += size) {
            ro_vec_scale(n, -row[j] / (1 + fabs(row[0])), row, e + at);
            e[at] = -copysign(1, row[0]) * row[j];
            e[at + j] += 1;
        }
    }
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
                                       .convert_hessian = convert_hessian,
                                       .project_point = project_point,
                                       .traits = RO_DOT_METRIC | RO_COMPACT,
                                       .layouts = ro_vector_layouts,
                                       .basis = basis};

void ro_sphere_lift(const ro_point *x, const double *image, double *v, double *u, ro_workspace *w)
{
    (void)image;
    project(x, v, u, w);
}

/* One sphere, where `matrix` is false and the shape has one row, may have closed forms. */
static ro_status create(ro_manifold **m, const char *name, ro_shape s, bool matrix,
                        const char *options)
{
    enum { LARGEST_CLOSED = 64 };
    RO_TRY(ro_shape_begin(m, &s, NULL, options, NULL));
    const size_t size = ro_shape_size(s);
    ro_closed c = {s, {RO_SPHERE, size, .slack = RO_SLACK}, .general = ro_sphere_ops};
    c.general.name = name;
    c.general.layouts = matrix ? ro_matrix_layouts : ro_vector_layouts;
    const ro_manifold_sizes sizes = {size - s.rows, size, .scratch_size = size + s.rows + 16};
    RO_TRY(!matrix && s.rows == 1 && size <= LARGEST_CLOSED
               ? ro_closed_create(m, &c, sizes)
               : ro_manifold_create(m, &c.general, &sizes, &s, sizeof s));
    const ro_embedding itself = {RO_CHORD_OF_SPHERE, size, 1, .lift = ro_sphere_lift};
    return s.rows == 1 ? ro_adopt_embedding(m, &itself) : RO_OK;
}

ro_status ro_sphere_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "sphere", (ro_shape){RO_REAL, 1, n}, false, options);
}

ro_status ro_complex_sphere_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "complex-sphere", (ro_shape){RO_COMPLEX, 1, n}, false, options);
}

ro_status ro_oblique_create(ro_manifold **m, size_t rows, size_t cols, const char *options)
{
    return create(m, "oblique", (ro_shape){RO_REAL, rows, cols}, true, options);
}

ro_status ro_circle_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "circle", (ro_shape){RO_COMPLEX, n, 1}, false, options);
}

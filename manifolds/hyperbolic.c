/* Hyperbolic space of curvature -c, as the Poincaré ball of radius 1 / k and as the hyperboloid
 * with <x, x> = -1 / c, where k = sqrt c. Its maps are in linalg/kernels/geodesic_hyperbolic.h. */
#include "geometry/chords.h"
#include "manifolds/closed_forms.h"

static bool is_ball(const ro_manifold *m)
{
    return ro_space_of(m)->geometry == RO_BALL;
}

static ro_status refuse_place(const ro_manifold *m, const double *x, double *factors,
                              ro_workspace *w)
{
    (void)factors, (void)w;
    const ro_space *s = ro_space_of(m);
    if (!is_ball(m))
        return ro_fail(RO_NOT_ON_MANIFOLD, "the point is too far out for a double");
    return ro_fail(RO_NOT_ON_MANIFOLD, "the length is %.8g, not under %.8g", ro_vec_norm(s->n, x),
                   1 / s->k);
}

/* x_0 on the hyperboloid, from the other entries. */
static double height(const ro_space *s, const double *x)
{
    return hypot(1 / s->k, ro_vec_norm(s->n, x + 1));
}

static ro_status refuse_height(const ro_point *x, ro_workspace *w)
{
    (void)w;
    return ro_fail(RO_NOT_ON_MANIFOLD, "entry 0 is %.8g, where the hyperboloid has %.8g",
                   x->values[0], height(ro_space_of(x->manifold), x->values));
}

/* About 1 / k from the origin. */
static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    const ro_space *s = ro_space_of(m);
    double *v = is_ball(m) ? x : x + 1;
    ro_random_normal(w, s->n, v);
    const double length = ro_vec_norm(s->n, v), radius = length / sqrt((double)s->n);
    ro_vec_scale(s->n, (is_ball(m) ? tanh(radius / 2) : sinh(radius)) / s->k / length, v, v);
    if (!is_ball(m))
        x[0] = height(s, x);
    return RO_OK;
}

/* A point on the rim or past it moves in by RO_SLACK; the hyperboloid keeps all entries but x_0. */
static ro_status project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    const ro_space *s = ro_space_of(m);
    ro_vec_copy(m->sizes.point_size, z, x);
    if (!is_ball(m)) {
        x[0] = height(s, z);
        return z[0] > 0 ? RO_OK : ro_fail(RO_NOT_ON_MANIFOLD, "entry 0 is %g, not positive", z[0]);
    }
    if (!ro_closed_run(RO_OP_FACTOR, &(ro_point){m, x, NULL}, NULL, NULL, &(double){0}, w))
        ro_vec_scale(s->n, (1 - RO_SLACK) / s->k / ro_vec_norm(s->n, z), z, x);
    return RO_OK;
}

static void from_origin(const ro_point *x, const double *e, double *u, ro_workspace *w)
{
    ro_closed_run(RO_OP_RANDOM_TANGENT, x, NULL, e, u, w);
}

static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    const size_t n = ro_space_of(x->manifold)->n;
    double *e = ro_scratch(w, n);
    ro_random_normal(w, n, e);
    from_origin(x, e, u, w);
}

/* The unit vectors, carried from the origin. */
static void basis(const ro_point *x, double *vectors, ro_workspace *w)
{
    const size_t n = ro_space_of(x->manifold)->n;
    double *e = ro_scratch(w, n);
    ro_vec_zero(n, e);
    for (size_t i = 0; i < n; i++) {
        e[i] = 1;
        from_origin(x, e, vectors + i * x->manifold->sizes.tangent_size, w);
        e[i] = 0;
    }
}

/* From the coordinates to the place in the unit ball. */
static double ratio(const ro_point *x)
{
    return ro_space_of(x->manifold)->k * (is_ball(x->manifold) ? 1 : *x->factors / 2);
}

static void lift(const ro_point *x, const double *image, double *v, double *u, ro_workspace *w)
{
    (void)image;
    from_origin(x, v, u, w);
}

static void place(const ro_manifold *m, const double *image, double *x)
{
    const ro_space *s = ro_space_of(m);
    if (is_ball(m)) {
        ro_vec_scale(s->n, s->radius, image, x);
    } else {
        ro_vec_scale(s->n, 2 * s->radius / (1 - ro_vec_dot(s->n, image, image)), image, x + 1);
        x[0] = height(s, x);
    }
}

/* Rounding moves each entry by eps times its size. */
static double resolution(const ro_point *x, ro_workspace *w)
{
    (void)w;
    return DBL_EPSILON * ro_space_of(x->manifold)->radius * (2 / *x->factors - 1);
}

static const ro_option option_table[] = {{"curvature", RO_OPTION_REAL, 0, "-1", -1e50, -1e-50,
                                          .help = "the sectional curvature, which is negative"},
                                         {0}};

const ro_option *ro_hyperbolic_options(void)
{
    return option_table;
}

static ro_status create(ro_manifold **m, const char *name, size_t n, ro_geometry model,
                        const char *options)
{
    const bool ball = model == RO_BALL;
    ro_many_fn *flat = ball ? ro_flat_many : NULL;
    double curvature = 0;
    RO_TRY(ro_shape_begin(m, &(ro_shape){RO_REAL, n, 1}, option_table, options, &curvature));
    const ro_closed c = {
        {RO_REAL, n + !ball, 1},
        {model, n, RO_SLACK, -curvature, sqrt(-curvature), .radius = 1 / sqrt(-curvature)},
        .general = {.size = sizeof c.general,
                    .name = name,
                    .contains = ball ? ro_flat_contains : refuse_height,
                    .random_point = random_point,
                    .project = ro_flat_project,
                    .factor = refuse_place,
                    .random_tangent = random_tangent,
                    .resolution = resolution,
                    .project_point = project_point,
                    .basis = basis,
                    .many = {[RO_OP_CONTAINS] = flat, [RO_OP_PROJECT] = flat}}};
    const ro_manifold_sizes sizes = {n, c.shape.rows, .factors_size = 1,
                                     .scratch_size = n + RO_ARENA_ALIGNMENT};
    RO_TRY(ro_closed_create(m, &c, sizes));
    const bool exact = ball && curvature == -1;
    return ro_adopt_embedding(
        m, &(ro_embedding){RO_CHORD_OF_BALL, n, c.space.radius, exact, NULL, ratio, lift, place});
}

ro_status ro_hyperboloid_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "hyperboloid", n, RO_HYPERBOLOID, options);
}

ro_status ro_poincare_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "poincare", n, RO_BALL, options);
}

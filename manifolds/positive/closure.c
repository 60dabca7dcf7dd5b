/* The closures of the sets of positive arrays: x = y^2 entry by entry. The roots y fill R^n for the
 * positive numbers, and a sphere for the simplex. */
#include "manifolds/positive/positive.h"

/* Its fourth power times a slope, which is a Riemannian gradient, does not underflow. */
static const double least_root = 1e-70;

static double off_zero(double y)
{
    return fabs(y) > least_root ? y : copysign(least_root, y);
}

static ro_status root(const ro_point *x, double *y, ro_workspace *w)
{
    (void)w;
    EACH_ENTRY (i, x)
        y[i] = off_zero(sqrt(x->values[i]));
    return RO_OK;
}

static void square(const ro_manifold *m, const double *y, double inward, double *x)
{
    (void)inward;
    for (size_t i = 0; i < m->sizes.point_size; i++)
        x[i] = off_zero(y[i]) * off_zero(y[i]);
}

static void square_with_sums(const ro_manifold *m, const double *y, double inward, double *x)
{
    const double uniform = 1 / (double)ro_shaped(m, x).cols;
    square(m, y, 0, x);
    for (size_t i = 0; inward > 0 && i < m->sizes.point_size; i++)
        x[i] += inward * (uniform - x[i]);
}

static void pull_back(const ro_manifold *m, const double *y, double *egrad, ro_workspace *w)
{
    (void)w;
    for (size_t i = 0; i < m->sizes.point_size; i++)
        egrad[i] *= 2 * y[i];
}

static bool lower_fisher(const ro_point *x, double *grad, ro_workspace *w)
{
    (void)w;
    ro_vec_combine(RO_OVER, x->manifold->sizes.point_size, grad, x->values, grad);
    return true;
}

static bool lower_positive(const ro_point *x, double *grad, ro_workspace *w)
{
    lower_fisher(x, grad, w);
    return lower_fisher(x, grad, w);
}

/* ---- The roots Y of the doubly stochastic matrices, under Frobenius's metric. A point's factors
 * are Y^2, and then the factors of that. */

typedef struct {
    ro_shape shape;
    const ro_manifold *squares;
} balanced_roots;

static ro_point square_of(const ro_point *y)
{
    const ro_manifold *m = ((const balanced_roots *)y->manifold->data)->squares;
    return (ro_point){m, y->factors, y->factors + m->sizes.point_size};
}

static ro_status factor(const ro_manifold *m, const double *y, double *factors, ro_workspace *w)
{
    ro_point x = square_of(&(const ro_point){m, NULL, factors});
    square(m, y, 0, x.values);
    return ro_point_refresh(&x, w);
}

/* z_ij - (a_i + b_j) Y_ij, with the a and b of the squares' own projection. */
static void project(const ro_point *y, const double *z, double *u, ro_workspace *w)
{
    const ro_point x = square_of(y);
    const size_t size = y->manifold->sizes.point_size;
    ro_vec_combine(RO_TIMES, size, z, y->values, u);
    ro_point_project(&x, u, u, w);
    ro_vec_combine(RO_OVER, size, u, y->values, u);
}

/* The projection of ehess_ij - (a_i + b_j) u_ij, with the a and b of egrad. */
static ro_status convert_hessian(const ro_point *y, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    project(y, egrad, hess, w);
    EACH_ENTRY (i, y)
        hess[i] = ehess[i] - (egrad[i] - hess[i]) / y->values[i] * u[i];
    project(y, hess, hess, w);
    return RO_OK;
}

static ro_status retract(const ro_point *y, const double *u, double *to, ro_workspace *w)
{
    ro_flat_step(y, u, to, w);
    square(y->manifold, to, 0, to);
    RO_TRY(ro_balance(ro_at(y, to), &w->arena));
    EACH_ENTRY (i, y)
        to[i] = off_zero(copysign(sqrt(to[i]), y->values[i] + u[i]));
    return RO_OK;
}

static ro_status random_point(const ro_manifold *m, double *y, ro_workspace *w)
{
    const ro_manifold *squares = ((const balanced_roots *)m->data)->squares;
    RO_TRY(squares->ops.random_point(squares, y, w));
    return root(&(const ro_point){squares, y, NULL}, y, w);
}

/* Where the matrix falls into blocks, the entries between them decide whether it is a minimum, and
 * they must be large enough to be seen. */
static ro_status balanced_root(const ro_point *x, double *y, ro_workspace *w)
{
    static const double visible = 1e-6;
    const ro_mat Y = ro_at(x, y);
    EACH_ENTRY (i, x)
        y[i] = (1 - visible) * x->values[i] + visible / (double)Y.cols;
    RO_TRY(ro_balance(Y, &w->arena));
    return root(&(const ro_point){x->manifold, y, NULL}, y, w);
}

static ro_status add_balanced(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    (void)role;
    const ro_manifold_ops ops = {.size = sizeof ops,
                                 .name = m->ops.name,
                                 .contains = ro_flat_contains,
                                 .random_point = random_point,
                                 .inner = ro_flat_inner,
                                 .project = project,
                                 .convert_gradient = project,
                                 .retract = retract,
                                 .factor = factor,
                                 .convert_hessian = convert_hessian,
                                 .traits = RO_DOT_METRIC | RO_COMPACT};
    const balanced_roots data = {*(const ro_shape *)m->data, m};
    ro_manifold_sizes sizes = m->sizes;
    sizes.factors_size += sizes.point_size;
    ro_manifold **roots = ro_stand_in_next(s);
    return roots ? ro_manifold_create(roots, &ops, &sizes, &data, sizeof data) : ro_no_memory();
}

/* ---- The three sets. */

static ro_status add_flat(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    (void)role;
    ro_manifold **roots = ro_stand_in_next(s);
    return roots ? ro_euclidean_create(roots, m->sizes.point_size, NULL) : ro_no_memory();
}

static ro_status add_sphere(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    (void)role;
    ro_manifold **roots = ro_stand_in_next(s);
    return roots ? ro_sphere_create(roots, m->sizes.point_size, NULL) : ro_no_memory();
}

/* The least entry, over that of the uniform point. */
static ro_depth depth_with_sums(const ro_point *x, ro_workspace *w)
{
    (void)w;
    double least = 1;
    EACH_ENTRY (i, x)
        least = x->values[i] < least ? x->values[i] : least;
    return (ro_depth){least * (double)ro_matrix(x).cols, 1, 1};
}

/* Without a sum, an entry has no unit against which it is small. */
static ro_depth unknown_depth(const ro_point *x, ro_workspace *w)
{
    (void)x, (void)w;
    return (ro_depth){0, 1, 1};
}

static const ro_roots of_positive = {root, square, pull_back, lower_positive, true};
static const ro_roots of_simplex = {root, square_with_sums, pull_back, lower_fisher, false};
static const ro_roots of_balanced = {balanced_root, square_with_sums, pull_back, lower_fisher,
                                     false};

const ro_stand_ins ro_positive_stand_ins = {{[RO_CLOSURE] = add_flat}, unknown_depth, &of_positive};
const ro_stand_ins ro_simplex_stand_ins = {
    {[RO_CLOSURE] = add_sphere}, depth_with_sums, &of_simplex};
const ro_stand_ins ro_doubly_stochastic_stand_ins = {
    {[RO_CLOSURE] = add_balanced}, depth_with_sums, &of_balanced};

/* The closures of the sets of positive arrays: x = s^2 entry by entry, under Fisher's metric, which
 * is that of 2s. A step moves the roots in a straight line, and may take them through 0. The last
 * bit of each entry keeps the sign of its root, so that transports follow. */
#include "manifolds/positive/positive.h"

/* Its product with a gradient does not underflow. */
static const double least_entry = DBL_MIN / DBL_EPSILON / DBL_EPSILON;

static double root(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits & 1 ? -sqrt(x) : sqrt(x);
}

static double with_root_like(double x, double s)
{
    uint64_t bits;
    x = x < least_entry ? least_entry : x;
    memcpy(&bits, &x, sizeof bits);
    bits = (bits & ~(uint64_t)1) | (s < 0);
    memcpy(&x, &bits, sizeof x);
    return x;
}

static double moved_root(double x, double u)
{
    const double s = root(x);
    return s + u / (2 * s);
}

static ro_status retract(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    (void)w;
    EACH_ENTRY (i, x) {
        const double s = moved_root(x->values[i], u[i]);
        y[i] = with_root_like(s * s, s);
    }
    return RO_OK;
}

static ro_status retract_with_sums(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    const ro_mat Y = ro_at(x, y);
    retract(x, u, y, w);
    if (Y.rows == 1)
        ro_vec_scale(Y.cols, 1 / ro_sum_terms(Y.cols, y), y, y);
    else
        RO_TRY(ro_balance(Y, &w->arena));
    EACH_ENTRY (i, x)
        y[i] = with_root_like(y[i], moved_root(x->values[i], u[i]));
    return RO_OK;
}

/* Where a doubly stochastic matrix falls into blocks, the entries between them decide whether it
 * is a minimum, and they must be large enough to be seen. */
static ro_status project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    static const double visible = 1e-6;
    const ro_mat X = ro_shaped(m, x);
    const bool balanced = X.rows > 1 && X.cols > 1;
    for (size_t i = 0; i < m->sizes.point_size; i++)
        x[i] = balanced ? (1 - visible) * z[i] + visible / (double)X.cols : fmax(z[i], least_entry);
    return balanced ? ro_balance(X, &w->arena) : RO_OK;
}

static ro_status transport(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w)
{
    EACH_ENTRY (i, x)
        v[i] = u[i] / root(x->values[i]) * root(y->values[i]);
    ro_point_project(y, v, v, w);
    return RO_OK;
}

static ro_status difference(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    EACH_ENTRY (i, x)
        u[i] = 2 * root(x->values[i]) * (root(y->values[i]) - root(x->values[i]));
    ro_point_project(x, u, u, w);
    return RO_OK;
}

static double scale(const ro_point *x, ro_workspace *w)
{
    (void)w;
    return 2 * sqrt(ro_sum_terms(x->manifold->sizes.point_size, x->values));
}

static ro_status add_closure(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    (void)role;
    const bool has_sums = m->sizes.dimension < m->sizes.point_size;
    ro_manifold_ops ops = ro_fisher_operations();
    ops.name = m->ops.name;
    ops.contains = m->ops.contains;
    ops.random_point = m->ops.random_point;
    ops.project = m->ops.project;
    ops.factor = m->ops.factor;
    ops.retract = has_sums ? retract_with_sums : retract;
    ops.project_point = project_point;
    ops.scale = has_sums ? NULL : scale;
    ops.traits = has_sums ? 0 : RO_SQUARES;
    ops.transport = transport;
    ops.difference = difference;
    ops.inverse_retract = NULL;
    ro_manifold **closure = ro_stand_in_next(s);
    return closure ? ro_manifold_create(closure, &ops, &m->sizes, m->data, sizeof(ro_shape))
                   : ro_no_memory();
}

/* The least entry, over that of the uniform point. */
static ro_depth depth_with_sums(const ro_point *x, ro_workspace *w)
{
    (void)w;
    double least = 1;
    EACH_ENTRY (i, x)
        least = x->values[i] < least ? x->values[i] : least;
    return (ro_depth){least * (double)ro_matrix(x).cols, 1};
}

/* Without a sum, an entry has no unit against which it is small. */
static ro_depth unknown_depth(const ro_point *x, ro_workspace *w)
{
    (void)x, (void)w;
    return (ro_depth){0, 1};
}

const ro_stand_ins ro_fisher_stand_ins = {{[RO_CLOSURE] = add_closure}, depth_with_sums};
const ro_stand_ins ro_positive_stand_ins = {{[RO_CLOSURE] = add_closure}, unknown_depth};

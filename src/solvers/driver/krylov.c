/* Each line search is exact, so this is the linear method unless the regularizer is cubic. */
#include "solvers/driver/krylov.h"

enum { MOST_ROOT_STEPS = 60 };            /* bisection alone would have ended by then */
static const double root_accuracy = 1e-8; /* Newton's last step squares it */

static bool regularized(const ro_krylov *k)
{
    return k->restraint != RO_WITHIN_RADIUS;
}

ro_krylov ro_krylov_allocate(ro_solver *s, ro_restraint restraint)
{
    ro_krylov k = {.restraint = restraint,
                   .step = ro_store_vector(&s->store),
                   .residual = ro_store_vector(&s->store),
                   .direction = ro_store_vector(&s->store),
                   .product = ro_store_vector(&s->store),
                   .preconditioned = ro_store_vector(&s->store)};
    k.slope = k.residual;
    if (regularized(&k)) {
        k.slope = ro_store_vector(&s->store);
        k.old_slope = ro_store_vector(&s->store);
        k.dual_step = ro_store_vector(&s->store);
        k.dual_direction = ro_store_vector(&s->store);
    }
    return k;
}

/* A regularized model takes Polak and Ribière's beta, which on a quadratic is the linear method's.
 */
static ro_status weigh_slope(ro_solver *s, ro_krylov *k)
{
    const double old_square = k->square;
    RO_TRY((k->with_units ? ro_solver_precondition_with_units
                          : ro_solver_precondition)(s, k->slope, k->preconditioned));
    k->square = ro_solver_inner(s, k->slope, k->preconditioned);
    const double cross = regularized(k) ? ro_solver_inner(s, k->old_slope, k->preconditioned) : 0;
    k->beta = fmax(0, k->square - cross) / old_square;
    k->ended = k->ended || !(k->square > 0);
    return RO_OK;
}

static void turn(ro_solver *s, ro_krylov *k)
{
    const double beta = k->beta;
    ro_vec_add(s->size, -1, k->preconditioned, beta, k->direction, k->direction);
    if (regularized(k)) {
        ro_vec_add(s->size, -1, k->slope, beta, k->dual_direction, k->dual_direction);
        k->ud = ro_solver_inner(s, k->dual_step, k->direction);
        k->dd = ro_solver_inner(s, k->dual_direction, k->direction);
    } else {
        k->ud *= beta;
        k->dd = k->square + beta * beta * k->dd;
    }
}

ro_status ro_krylov_begin(ro_solver *s, ro_krylov *k, ro_product_fn hessian, const double *g,
                          double bound)
{
    k->hessian = hessian;
    k->bound = bound;
    k->square = INFINITY;
    k->uu = k->ud = k->dd = k->decrease = k->shift = 0;
    k->ended = false;
    ro_vec_zero(s->size, k->step);
    ro_vec_zero(s->size, k->direction);
    /* A small gradient is the difference of large vectors: make it tangent again. */
    RO_TRY(ro_point_transport(s->now.point, s->now.point, g, k->residual, s->w));
    if (regularized(k)) {
        ro_vec_zero(s->size, k->dual_step);
        ro_vec_zero(s->size, k->dual_direction);
        ro_vec_zero(s->size, k->old_slope);
        ro_vec_copy(s->size, k->residual, k->slope);
    }
    return k->ended ? RO_OK : weigh_slope(s, k);
}

/* Each of these gives the least point along u + t d, where m has this slope at t = 0. */

static double least_within_radius(ro_krylov *k, double slope)
{
    const double lead = k->ud / k->dd;
    const double to_boundary = sqrt(lead * lead + (k->bound * k->bound - k->uu) / k->dd) - lead;
    k->ended = !(k->curvature > 0 && -slope / k->curvature < to_boundary);
    return k->ended ? to_boundary : -slope / k->curvature;
}

/* Where the damping is too weak for the model to have a minimizer, the damping alone decides. */
static double least_damped(ro_krylov *k, double slope)
{
    k->ended = k->curvature < 0;
    return -(slope + k->bound * k->ud) / (fmax(k->curvature, 0) + k->bound * k->dd);
}

/* The root of  slope + curvature t + bound |u + t d| (ud + t dd), by Newton's method from above,
 * within a bracket. */
static double least_cubic(const ro_krylov *k, double slope)
{
    const double length = sqrt(k->dd), cube = k->bound * k->dd * length;
    double low = 0;
    double high = sqrt(k->uu) / length + fmax(0, -k->curvature) / cube + sqrt(fabs(slope) / cube);
    double t = high;
    for (int i = 0; i < MOST_ROOT_STEPS; i++) {
        const double along = k->ud + t * k->dd, norm = sqrt(k->uu + t * (k->ud + along));
        const double first = slope + k->curvature * t + k->bound * norm * along;
        const double second = k->curvature + k->bound * (norm * k->dd + along * (along / norm));
        *(first > 0 ? &high : &low) = t;
        const double newton = t - first / second;
        if (fabs(newton - t) <= root_accuracy * t)
            return newton;
        t = newton > low && newton < high ? newton : (low + high) / 2;
    }
    return t;
}

ro_status ro_krylov_advance(ro_solver *s, ro_krylov *k)
{
    turn(s, k);
    RO_TRY(k->hessian(s, k->direction, k->product));
    k->curvature = ro_solver_inner(s, k->direction, k->product);
    const double slope =
        regularized(k) ? ro_solver_inner(s, k->residual, k->direction) : -k->square;
    const double t = k->restraint == RO_CUBIC    ? least_cubic(k, slope)
                     : k->restraint == RO_DAMPED ? least_damped(k, slope)
                                                 : least_within_radius(k, slope);
    if (!isfinite(t)) {
        k->ended = true;
        return RO_OK;
    }
    ro_vec_add(s->size, 1, k->step, t, k->direction, k->step);
    ro_vec_add(s->size, 1, k->residual, t, k->product, k->residual);
    k->decrease -= t * (slope + t * k->curvature / 2);
    k->uu += t * (2 * k->ud + t * k->dd);
    k->ud += t * k->dd;
    if (regularized(k)) {
        k->shift = k->restraint == RO_CUBIC ? k->bound * sqrt(k->uu) : k->bound;
        ro_vec_add(s->size, 1, k->dual_step, t, k->dual_direction, k->dual_step);
        RO_SWAP(double *, k->slope, k->old_slope);
        ro_vec_add(s->size, 1, k->residual, k->shift, k->dual_step, k->slope);
    }
    return k->ended ? RO_OK : weigh_slope(s, k);
}

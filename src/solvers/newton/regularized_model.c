/* Conjugate gradients with exact line searches on the penalized model. With a power of 2, and
 * with a power of 3 near a minimizer, this is the linear method. */
#include "solvers/newton/model.h"

enum { MOST_ROOT_STEPS = 60 };

void ro_penalized_allocate(ro_solver *s, void *state)
{
    ro_penalized *p = state;
    ro_model_allocate(s, state);
    p->dual_step = ro_store_vector(&s->store);
    p->dual_direction = ro_store_vector(&s->store);
    p->slope = ro_store_vector(&s->store);
    p->old_slope = ro_store_vector(&s->store);
}

/* The model along u + t d: the slope and curvature of its quadratic part, and the products. */
typedef struct {
    double slope, curvature;
    double uu, ud, dd;
} section;

/* The root of  slope + curvature t + weight |u + t d| (ud + t dd), by Newton's method from above,
 * within a bracket. */
static double cubic_minimizer(const section *c, double weight)
{
    const double length = sqrt(c->dd), cube = weight * c->dd * length;
    double low = 0, high = sqrt(c->uu) / length + fmax(0, -c->curvature) / cube +
                           sqrt(fabs(c->slope) / cube);
    double t = high;
    for (int k = 0; k < MOST_ROOT_STEPS; k++) {
        const double along = c->ud + t * c->dd, norm = sqrt(c->uu + t * (c->ud + along));
        const double first = c->slope + c->curvature * t + weight * norm * along;
        const double second = c->curvature + weight * (norm * c->dd + along * (along / norm));
        *(first > 0 ? &high : &low) = t;
        const double newton = t - first / second;
        if (fabs(newton - t) <= 1e-8 * t)
            return newton;
        t = newton > low && newton < high ? newton : (low + high) / 2;
    }
    return t;
}

/* Where the damping is too weak for the model to have a minimizer, the damping alone decides. */
static double damped_minimizer(const section *c, double weight)
{
    return -(c->slope + weight * c->ud) / (fmax(c->curvature, 0) + weight * c->dd);
}

/* The next direction, by Polak and Ribière's rule. *square is <slope, P slope>. */
static ro_status turn(ro_solver *s, ro_penalized *p, double *square)
{
    ro_model *m = &p->model;
    RO_TRY(ro_solver_precondition(s, p->slope, m->preconditioned));
    const double old_square = *square;
    *square = ro_solver_inner(s, p->slope, m->preconditioned);
    const double beta =
        fmax(0, *square - ro_solver_inner(s, p->old_slope, m->preconditioned)) / old_square;
    ro_vec_add(s->size, -1, m->preconditioned, beta, m->direction, m->direction);
    ro_vec_add(s->size, -1, p->slope, beta, p->dual_direction, p->dual_direction);
    return RO_OK;
}

ro_status ro_penalized_minimize(ro_solver *s, ro_penalized *p, ro_product_fn hessian, int power,
                                ro_model_step *out)
{
    ro_model *m = &p->model;
    const size_t size = s->size;
    double enough, square = INFINITY, shift = 0;
    RO_TRY(ro_model_begin(s, m, &enough));
    ro_vec_zero(size, p->dual_step);
    ro_vec_zero(size, p->dual_direction);
    ro_vec_zero(size, p->old_slope);
    ro_vec_copy(size, m->residual, p->slope);
    *out = (ro_model_step){0};
    section c = {0};
    for (uint64_t k = 0; k < m->max_inner; k++) {
        RO_TRY(turn(s, p, &square));
        if (!(square > 0))
            break;
        RO_TRY(hessian(s, m->direction, m->product));
        c.slope = ro_solver_inner(s, m->residual, m->direction);
        c.curvature = ro_solver_inner(s, m->product, m->direction);
        c.ud = ro_solver_inner(s, p->dual_step, m->direction);
        c.dd = ro_solver_inner(s, p->dual_direction, m->direction);
        const double t = (power == 3 ? cubic_minimizer : damped_minimizer)(&c, p->weight);
        if (!isfinite(t))
            break;
        ro_vec_add(size, 1, m->step, t, m->direction, m->step);
        ro_vec_add(size, 1, p->dual_step, t, p->dual_direction, p->dual_step);
        ro_vec_add(size, 1, m->residual, t, m->product, m->residual);
        out->decrease -= t * (c.slope + t * c.curvature / 2);
        c.uu += t * (2 * c.ud + t * c.dd);

        shift = power == 3 ? p->weight * sqrt(c.uu) : p->weight;
        RO_SWAP(double *, p->slope, p->old_slope);
        ro_vec_add(size, 1, m->residual, shift, p->dual_step, p->slope);
        /* The residual that the penalty leaves makes a much smaller slope pointless. */
        const double pointless = 0.1 * ro_solver_norm(s, m->residual);
        out->solved = ro_solver_norm(s, p->slope) <= fmax(enough, pointless);
        if (out->solved || (power == 2 && c.curvature < 0))
            break;
    }
    out->length = sqrt(c.uu);
    out->restrained = shift * c.uu > out->decrease / 4;
    out->solved = out->solved && !out->restrained;
    return RO_OK;
}

#include "solvers/pace.h"

#include <gsl/gsl_randist.h>

enum {
    BATCHES = 50, /* fewer in a pass lose the gain over full gradients; more only add noise */
    LARGEST_BATCH = 512,
    POWER_STEPS = 6,
    EPOCHS_BETWEEN_ESTIMATES = 16
};

ro_schedule ro_schedule_of(const ro_pace_options *o)
{
    if (o->schedule != RO_AUTOMATIC)
        return (ro_schedule)o->schedule;
    return !isnan(o->decay) ? RO_INVERSE : !isnan(o->step) ? RO_CONSTANT : RO_ADAPTIVE;
}

double ro_schedule_share(const ro_pace_options *o, double k)
{
    const double elapsed = 1 + (isnan(o->decay) ? 1 : o->decay) * k;
    const ro_schedule schedule = ro_schedule_of(o);
    return schedule == RO_INVERSE ? 1 / elapsed : schedule == RO_ROOT ? 1 / sqrt(elapsed) : 1;
}

ro_pace ro_pace_allocate(ro_solver *s, const ro_pace_options *options, double factor)
{
    const size_t terms = s->problem->terms, usual = (terms + BATCHES - 1) / BATCHES;
    const size_t batch = options->batch          ? options->batch
                         : usual < LARGEST_BATCH ? usual
                                                 : LARGEST_BATCH;
    const size_t batches = (terms - 1) / batch + 1;
    s->default_iterations = 1000 + 100000 / batches;
    return (ro_pace){.options = options,
                     .terms = terms,
                     .batches = batches,
                     .order = ro_pool_array(&s->pool, batches > 1 ? terms : 0, sizeof(size_t)),
                     .adaptive = ro_schedule_of(options) == RO_ADAPTIVE,
                     .factor = factor,
                     .growth = 2,
                     .grad = ro_pool_vector(&s->pool),
                     .probe = ro_pool_vector(&s->pool),
                     .product = ro_pool_vector(&s->pool)};
}

ro_terms ro_pace_batch(ro_solver *s, ro_pace *pace)
{
    if (pace->batches == 1)
        return ro_all_terms(s->problem);
    const size_t k = pace->next_batch, size = pace->terms / pace->batches;
    const size_t larger = pace->terms % pace->batches; /* so many batches have a term more */
    if (k == 0) {
        for (size_t i = 0; i < pace->terms; i++)
            pace->order[i] = i;
        gsl_ran_shuffle(&s->w->rng, pace->order, pace->terms, sizeof *pace->order);
    }
    pace->next_batch = (k + 1) % pace->batches;
    return (ro_terms){size + (k < larger), pace->order + k * size + (k < larger ? k : larger)};
}

/* The largest curvature of one batch at s->now, by the power method on its Hessian. */
static ro_status estimate_curvature(ro_solver *s, ro_pace *pace, double *curvature)
{
    const ro_terms batch = ro_pace_batch(s, pace);
    pace->next_batch = 0;
    RO_TRY(ro_solver_gradient(s, batch, s->now.point, pace->grad));
    ro_point_random_tangent(s->now.point, pace->probe, s->w);
    ro_vec_add(s->size, 0.1, pace->probe, 1 / s->now.grad_norm, s->now.grad, pace->probe);
    *curvature = 1;
    for (int k = 0; k<POWER_STEPS && * curvature> 0; k++) {
        ro_vec_scale(s->size, 1 / *curvature, k ? pace->product : pace->probe, pace->probe);
        RO_TRY(ro_solver_hessian_of(s, batch, pace->grad, pace->probe, pace->product));
        *curvature = ro_solver_norm(s, pace->product);
    }
    *curvature = fmax(*curvature, s->progress.curvature);
    return RO_OK;
}

ro_status ro_pace_epoch(ro_solver *s, ro_pace *pace, double *step)
{
    const size_t epoch = s->result.iterations;
    if (!isnan(pace->options->step)) {
        pace->ceiling = pace->options->step;
        pace->step = epoch ? pace->step : pace->ceiling;
    } else if (epoch == 0 || (pace->adaptive && epoch % EPOCHS_BETWEEN_ESTIMATES == 0)) {
        double curvature;
        RO_TRY(estimate_curvature(s, pace, &curvature));
        pace->ceiling = pace->factor / curvature;
        if (epoch == 0) /* a flat start says little about what lies a long step away */
            pace->step = fmin(pace->ceiling, pace->factor * ro_solver_reach(s) / s->now.grad_norm);
    }
    *step = pace->step * ro_schedule_share(pace->options, (double)epoch);
    return RO_OK;
}

void ro_pace_faster(ro_pace *pace)
{
    if (pace->adaptive && pace->step < pace->ceiling)
        pace->step = fmin(pace->step * pace->growth, pace->ceiling);
}

void ro_pace_slower(ro_pace *pace)
{
    if (pace->adaptive)
        pace->step /= 2;
    pace->growth = 1.1;
}

void ro_pace_quieter(ro_pace *pace)
{
    if (pace->options->batch)
        ro_pace_slower(pace);
    else
        pace->batches = (pace->batches + 1) / 2;
}

ro_status ro_pace_outcome(const ro_pace *pace, ro_status status, bool *setback)
{
    *setback = status == RO_UNDEFINED;
    if (!*setback)
        return status;
    return pace->adaptive
               ? RO_OK
               : ro_fail(status, "%s; try a smaller step, or schedule=adaptive", ro_last_error());
}

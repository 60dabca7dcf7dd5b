#include "solvers/stochastic/schedule.h"

#include <gsl/gsl_randist.h>

enum {
    BATCHES = 50, /* fewer in a pass lose the gain over full gradients; more only add noise */
    LARGEST_BATCH = 512,           /* beyond it the cost of a step is all in the terms */
    LONG_STEP = 256,               /* doubles, from which a step may cost more than its batch */
    POWER_STEPS = 6,               /* which find the largest curvature to about 15% */
    EPOCHS_BETWEEN_ESTIMATES = 16, /* so that those steps stay a small share of the work */
    /* The default limit on epochs, which lets a solve with few batches take as many steps. */
    LEAST_EPOCHS = 1000,
    EXTRA_STEPS = 100000
};

/* An adaptive step doubles until it has once been too long, and then creeps, so that setbacks waste
 * about one epoch in eight. */
static const double first_growth = 2, later_growth = 1.1;

/* Of the entries that the whole gradient moves. */
static const double most_entries = 0.75;

/* Of the power method's start, beside the gradient, which may miss the stiffest direction. */
static const double random_share = 0.1;

ro_schedule_kind ro_schedule_of(const ro_schedule_options *o)
{
    if (o->schedule != RO_AUTOMATIC)
        return (ro_schedule_kind)o->schedule;
    return !isnan(o->decay) ? RO_INVERSE : !isnan(o->step) ? RO_CONSTANT : RO_ADAPTIVE;
}

ro_status ro_schedule_check(const ro_problem *p, const void *options)
{
    (void)p;
    const ro_schedule_options *o = options;
    if (!isnan(o->decay) && (o->schedule == RO_ADAPTIVE || o->schedule == RO_CONSTANT))
        return ro_fail(RO_BAD_OPTION, "option decay: it needs schedule=inverse or schedule=sqrt");
    return RO_OK;
}

double ro_schedule_share(const ro_schedule_options *o, double k)
{
    const double elapsed = 1 + (isnan(o->decay) ? 1 : o->decay) * k;
    const ro_schedule_kind schedule = ro_schedule_of(o);
    return schedule == RO_INVERSE ? 1 / elapsed : schedule == RO_ROOT ? 1 / sqrt(elapsed) : 1;
}

ro_schedule ro_schedule_allocate(ro_solver *s, const ro_schedule_options *options, double factor)
{
    const size_t terms = s->problem->terms, usual = (terms + BATCHES - 1) / BATCHES;
    const size_t batch = options->batch          ? options->batch
                         : usual < LARGEST_BATCH ? usual
                                                 : LARGEST_BATCH;
    const size_t batches = (terms - 1) / batch + 1;
    s->default_iterations = LEAST_EPOCHS + EXTRA_STEPS / batches;
    return (ro_schedule){.options = options,
                         .terms = terms,
                         .batches = batches,
                         .order =
                             ro_store_array(&s->store, batches > 1 ? terms : 0, sizeof(size_t)),
                         .adaptive = ro_schedule_of(options) == RO_ADAPTIVE,
                         .factor = factor,
                         .growth = first_growth,
                         .units = ro_store_vector(&s->store),
                         .grad = ro_store_vector(&s->store),
                         .probe = ro_store_vector(&s->store),
                         .product = ro_store_vector(&s->store)};
}

void ro_schedule_restart(ro_solver *s, ro_schedule *schedule)
{
    if (!isnan(schedule->options->step) || !ro_solver_uses_units(s))
        return;
    for (size_t j = 0; j < s->size; j++)
        schedule->probe[j] = 1;
    ro_solver_shape(s, schedule->probe);
    if (schedule->scaled && ro_vec_equal(s->size, schedule->probe, schedule->units))
        return;
    RO_SWAP(double *, schedule->units, schedule->probe);
    schedule->scaled = true;
    schedule->estimated = false;
    schedule->growth = first_growth;
}

static void apply_units(const ro_solver *s, const ro_schedule *schedule, double *u)
{
    if (schedule->scaled)
        ro_vec_combine(RO_TIMES, s->size, u, schedule->units, u);
}

void ro_schedule_scale(const ro_solver *s, const ro_schedule *schedule, double t,
                       const double *grad, double *out)
{
    ro_vec_scale(s->size, t, grad, out);
    apply_units(s, schedule, out);
    apply_units(s, schedule, out);
}

ro_terms ro_schedule_batch(ro_solver *s, ro_schedule *schedule)
{
    if (schedule->batches == 1)
        return ro_all_terms(s->problem);
    const size_t k = schedule->next_batch, size = schedule->terms / schedule->batches;
    const size_t larger =
        schedule->terms % schedule->batches; /* so many batches have a term more */
    if (k == 0) {
        for (size_t i = 0; i < schedule->terms; i++)
            schedule->order[i] = i;
        gsl_ran_shuffle(&s->w->rng, schedule->order, schedule->terms, sizeof *schedule->order);
    }
    schedule->next_batch = (k + 1) % schedule->batches;
    return (ro_terms){size + (k < larger), schedule->order + k * size + (k < larger ? k : larger)};
}

static size_t count_nonzero(size_t size, const double *u)
{
    size_t count = 0;
    for (size_t j = 0; j < size; j++)
        count += u[j] != 0;
    return count;
}

/* schedule->grad = that of the next batch. A step costs a sweep over the point, however little of
 * it the batch touches, so an automatic batch grows until it touches most. */
static ro_status draw_batch(ro_solver *s, ro_schedule *schedule, ro_terms *batch)
{
    const double wanted = most_entries * (double)count_nonzero(s->size, s->now.grad);
    for (;; schedule->batches = (schedule->batches + 1) / 2) {
        *batch = ro_schedule_batch(s, schedule);
        schedule->next_batch = 0;
        RO_TRY(ro_solver_gradient(s, *batch, s->now.point, schedule->grad));
        if (schedule->options->batch || schedule->batches <= 2 || s->size < LONG_STEP ||
            (double)count_nonzero(s->size, schedule->grad) >= wanted)
            return RO_OK;
    }
}

/* The largest curvature of one batch at s->now, by the power method on its Hessian. */
static ro_status estimate_curvature(ro_solver *s, ro_schedule *schedule, double *curvature)
{
    ro_terms batch;
    RO_TRY(draw_batch(s, schedule, &batch));
    double *u = schedule->probe, *product = schedule->product;
    ro_vec_copy(s->size, s->now.grad, product);
    apply_units(s, schedule, product);
    const double norm = ro_solver_norm(s, product);
    ro_point_random_tangent(s->now.point, u, s->w);
    ro_vec_add(s->size, random_share, u, norm > 0 ? 1 / norm : 0, product, product);
    *curvature = 1;
    for (int k = 0; (k < POWER_STEPS) && (*curvature > 0); k++) {
        ro_vec_scale(s->size, 1 / *curvature, product, u);
        apply_units(s, schedule, u);
        RO_TRY(ro_solver_hessian_of(s, batch, schedule->grad, u, product));
        apply_units(s, schedule, product);
        *curvature = ro_solver_norm(s, product);
    }
    /* One batch may be flatter than the whole, whose curvature the driver knew at some point. */
    const bool current = s->problem->traits || s->progress.measured_at == s->now.grad_norm;
    if (*curvature == 0 || (current && !s->units.scaled))
        *curvature = fmax(*curvature, s->progress.curvature);
    return RO_OK;
}

ro_status ro_schedule_epoch(ro_solver *s, ro_schedule *schedule, double *step)
{
    const size_t epoch = s->result.iterations;
    const bool due = schedule->adaptive && epoch % EPOCHS_BETWEEN_ESTIMATES == 0;
    if (!isnan(schedule->options->step)) {
        schedule->ceiling = schedule->options->step;
        schedule->step = epoch ? schedule->step : schedule->ceiling;
    } else if (due || !schedule->estimated) {
        double curvature;
        const ro_status status = estimate_curvature(s, schedule, &curvature);
        if (status == RO_UNDEFINED && s->boundary) /* so near it, no difference fits */
            return ro_solver_halt(s, RO_STOP_STALLED);
        RO_TRY(status);
        schedule->ceiling = schedule->factor / curvature;
        if (!schedule->estimated) { /* a flat start says little about what lies a long step away */
            ro_schedule_scale(s, schedule, 1, s->now.grad, schedule->probe);
            schedule->step =
                fmin(schedule->ceiling, schedule->factor * ro_solver_long_step(s, schedule->probe));
        }
        schedule->estimated = true;
    }
    *step = schedule->step * ro_schedule_share(schedule->options, (double)epoch);
    return RO_OK;
}

void ro_schedule_faster(ro_schedule *schedule)
{
    if (schedule->adaptive && schedule->step < schedule->ceiling)
        schedule->step = fmin(schedule->step * schedule->growth, schedule->ceiling);
}

void ro_schedule_slower(ro_schedule *schedule)
{
    if (schedule->adaptive)
        schedule->step /= 2;
    schedule->growth = later_growth;
}

void ro_schedule_quieter(ro_schedule *schedule)
{
    if (schedule->options->batch)
        ro_schedule_slower(schedule);
    else
        schedule->batches = (schedule->batches + 1) / 2;
}

ro_status ro_schedule_outcome(const ro_schedule *schedule, ro_status status, bool *setback)
{
    *setback = status == RO_UNDEFINED;
    if (!*setback)
        return status;
    return schedule->adaptive
               ? RO_OK
               : ro_fail(status, "%s; try a smaller step, or schedule=adaptive", ro_last_error());
}

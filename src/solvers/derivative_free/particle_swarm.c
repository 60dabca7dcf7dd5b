/* A particle swarm (Borckmans, Ishteva and Absil, 2010), with Clerc's constriction. Each particle
 * moves by
 *
 *     v = inertia transport(v) + r1 (its best - x) + r2 (the swarm's best - x),    x = R_x(v),
 *
 * for random r1 and r2. Such a swarm can collapse anywhere, so each move is followed by a random
 * probe about the best point, at a length that adapts to its success (van den Bergh, 2002). */
#include "solvers/nonsmooth/dilation.h"
#include "solvers/nonsmooth/directions.h"

#include <gsl/gsl_statistics_double.h>

/* Clerc and Kennedy's (2002), for which the swarm neither explodes nor freezes. */
static const double inertia = 0.7298, pull = 1.4962;
/* A probe's length is steady when one in nine succeeds, near Rechenberg's rule of a fifth. */
static const double after_success = 1.5, after_failure = 0.95;
/* Of the spread. Faster particles would leave the region before they are first pulled. */
static const double first_speed = 0.25;

typedef struct {
    ro_point *x, *best;
    double *velocity;
    double least;
} particle;

typedef struct {
    ro_dilation dilation;
    uint64_t count;
    double spread;

    particle *particles;
    ro_iterate trial;
    double *chord, *distances;
    double length; /* of a probe */
} swarm;

static const ro_option options[] = {
    {"particles", RO_OPTION_COUNT, offsetof(swarm, count), "40", 2, 1e6, .help = "their number"},
    {"radius", RO_OPTION_REAL, offsetof(swarm, spread), "auto", 1e-300, 1e300,
     .help = "how far from the start they begin; by default ro_point_scale there, or anywhere on "
             "a manifold that states no scale, such as a sphere"},
    {0}};

static void allocate(ro_solver *s, void *state)
{
    swarm *w = state;
    w->dilation = ro_dilation_allocate(s);
    w->particles = ro_store_array(&s->store, w->count, sizeof *w->particles);
    for (size_t i = 0; w->particles && i < w->count; i++) {
        w->particles[i].x = ro_store_point(&s->store);
        w->particles[i].best = ro_store_point(&s->store);
        w->particles[i].velocity = ro_store_vector(&s->store);
    }
    w->trial = ro_solver_new_iterate(s);
    w->chord = ro_store_vector(&s->store);
    w->distances = ro_store_array(&s->store, w->count, sizeof(double));
}

/* Evaluates w->trial, unless the step to it failed, and keeps it if it is the best. */
static ro_status visit(ro_solver *s, swarm *w, ro_status status)
{
    if (status == RO_OK)
        status = ro_solver_evaluate(s, &w->trial);
    RO_TRY(ro_outside_is_infinite(status, &w->trial.cost));
    if (w->trial.cost < s->now.cost) {
        RO_SWAP(ro_iterate, s->now, w->trial);
        ro_point_copy(s->now.point, w->trial.point);
        w->trial.cost = s->now.cost;
    }
    return RO_OK;
}

static ro_status stray(ro_solver *s, swarm *w, const ro_point *from, double length)
{
    ro_search_direction(s, from, length, w->chord);
    return visit(s, w, ro_point_retract(from, w->chord, w->trial.point, s->w));
}

static ro_status start(ro_solver *s, void *state)
{
    swarm *w = state;
    const bool anywhere = isnan(w->spread) && !s->problem->manifold->ops.scale;
    const double cost = s->now.cost;
    w->length = isnan(w->spread) ? ro_search_scale(s, w->chord) : w->spread;
    for (particle *p = w->particles; p < w->particles + w->count; p++)
        ro_point_copy(s->now.point, p->x);
    for (particle *p = w->particles; p < w->particles + w->count; p++) {
        RO_TRY(anywhere ? visit(s, w, ro_point_randomize(w->trial.point, s->w))
                        : stray(s, w, p->x, w->length * sqrt(ro_random_uniform(s->w))));
        if (w->trial.cost < INFINITY)
            ro_point_copy(w->trial.point, p->x);
        ro_point_copy(p->x, p->best);
        p->least = w->trial.cost < INFINITY ? w->trial.cost : cost;
        ro_search_direction(s, p->x, first_speed * w->length, p->velocity);
    }
    return RO_OK;
}

/* The swarm follows s->now, its best point, wherever the driver puts it. */
static ro_status restart(ro_solver *s, void *state)
{
    (void)s, (void)state;
    return RO_OK;
}

/* w->chord = the way from x to y; 0 where there is none. */
static void chord_to(ro_solver *s, swarm *w, const ro_point *x, const ro_point *y)
{
    if (ro_point_difference(x, y, w->chord, s->w) != RO_OK)
        ro_vec_zero(s->size, w->chord);
}

static void attract(ro_solver *s, swarm *w, particle *p, const ro_point *to)
{
    chord_to(s, w, p->x, to);
    ro_vec_add(s->size, 1, p->velocity, pull * ro_random_uniform(s->w), w->chord, p->velocity);
}

/* A particle that would leave the domain goes back to its best point, at rest. */
static ro_status fly(ro_solver *s, swarm *w, particle *p)
{
    attract(s, w, p, p->best);
    attract(s, w, p, s->now.point);
    RO_TRY(visit(s, w, ro_point_retract(p->x, p->velocity, w->trial.point, s->w)));
    if (w->trial.cost == INFINITY ||
        ro_point_transport(p->x, w->trial.point, p->velocity, w->chord, s->w) != RO_OK) {
        ro_point_copy(p->best, p->x);
        ro_vec_zero(s->size, p->velocity);
        return RO_OK;
    }
    ro_vec_scale(s->size, inertia, w->chord, p->velocity);
    ro_point_copy(w->trial.point, p->x);
    if (w->trial.cost <= p->least) {
        ro_point_copy(p->x, p->best);
        p->least = w->trial.cost;
    }
    return RO_OK;
}

static ro_status step(ro_solver *s, void *state)
{
    swarm *w = state;
    bool done;
    RO_TRY(ro_dilation_take_over(s, &w->dilation, false, &done));
    if (done)
        return RO_OK;
    for (particle *p = w->particles; p < w->particles + w->count; p++) {
        RO_TRY(fly(s, w, p));
        const double cost = s->now.cost;
        RO_TRY(stray(s, w, s->now.point, w->length));
        if (s->now.cost < cost)
            w->length *= after_success;
        else if (!ro_solver_is_lost(s, 1, w->chord))
            w->length *= after_failure;
    }
    for (size_t i = 0; i < w->count; i++) {
        chord_to(s, w, s->now.point, w->particles[i].best);
        w->distances[i] = ro_search_length(s, s->now.point, w->chord);
    }
    /* The nearest quarter, since some particles may rest for good in other minima as low. */
    s->radius = fmax(w->length, gsl_stats_select(w->distances, 1, w->count, w->count / 4));
    return RO_OK;
}

const ro_method ro_particle_swarm = {.name = "particle-swarm",
                                     .summary = "a swarm that searches widely, from costs alone",
                                     .options = options,
                                     .state_size = sizeof(swarm),
                                     .allocate = allocate,
                                     .start = start,
                                     .restart = restart,
                                     .step = step,
                                     .kind = RO_SOLVER_DERIVATIVE_FREE,
                                     .takes_l1 = true,
                                     .finish = ro_dilation_confirm};

/* Independent solves from seeded starts. Ties go to the earlier start, so the answer does not
 * depend on the order in which threads finish. */
#include "geometry/thread_pool.h"
#include "solvers/solver.h"

#include <pthread.h>

typedef struct {
    size_t start;
    ro_status status;
    ro_result result;
    char message[RO_MESSAGE_SIZE];
} outcome;

typedef struct {
    const ro_problem *problem;
    const char *solver, *options;
    const double *given;
    bool threaded;
    double began;

    pthread_mutex_t lock; /* over what follows */
    double *x;
    outcome best;
    size_t iterations, evaluations;
    double passes;
} contest;

/* Under constraints a low cost counts only if the solve converged. */
static bool beats(const contest *c, const outcome *a, const outcome *b)
{
    if (c->problem->constraints.count && (a->status == RO_OK) != (b->status == RO_OK))
        return a->status == RO_OK;
    const bool by_cost = !c->problem->constraints.count || a->status == RO_OK;
    const double own = by_cost ? a->result.cost : a->result.violation;
    const double other = by_cost ? b->result.cost : b->result.violation;
    return own < other || (own == other && a->start < b->start);
}

static void enter(contest *c, const ro_solver *s, size_t start, ro_status status)
{
    outcome own = {start, status, s->result, ""};
    snprintf(own.message, sizeof own.message, "%s", status == RO_OK ? "" : ro_last_error());
    pthread_mutex_lock(&c->lock);
    c->iterations += s->result.iterations;
    c->evaluations += s->result.evaluations;
    c->passes += s->result.passes;
    if (c->best.start == SIZE_MAX || beats(c, &own, &c->best)) {
        c->best = own;
        ro_vec_copy(ro_point_size(c->problem->manifold), ro_solver_point(s), c->x);
    }
    pthread_mutex_unlock(&c->lock);
}

static ro_status run(contest *c, ro_solver *s, size_t start, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    ro_settings *settings = &s->next_settings;
    ro_point random = ro_point_scratch(c->problem->manifold, w);
    settings->max_seconds -= ro_clock() - c->began;
    settings->threads = c->threaded ? 1 : settings->threads;
    if (start > 0) {
        if (ro_cluster_any(c->problem->shard.cluster, settings->max_seconds < 0))
            return RO_NOT_CONVERGED;
        settings->trace[0] = '\0';
        settings->seed = (settings->seed + 1) * 0x9e3779b97f4a7c15U + start; /* no small seed */
        ro_workspace_seed(w, settings->seed);
        RO_TRY(ro_point_randomize(&random, w));
    }
    ro_status status = ro_solver_set(s, start > 0 ? random.values : c->given);
    if (status == RO_UNDEFINED && start > 0 && !ro_solver_point(s)) /* outside the domain */
        return RO_OK;
    if (status == RO_OK)
        status = ro_solver_run(s);
    if (ro_solver_point(s))
        enter(c, s, start, status);
    return status == RO_NOT_CONVERGED && s->result.stop != RO_STOP_SECONDS ? RO_OK : status;
}

static ro_status run_some(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    contest *c = context;
    for (size_t start = begin; start < end; start++) {
        ro_solver *s;
        RO_TRY(ro_solver_create(&s, c->problem, c->solver, c->options));
        const ro_status status = run(c, s, start, w);
        ro_solver_destroy(s);
        if (status == RO_NOT_CONVERGED)
            return ro_fail(status, "the time limit came at start %zu", start);
        RO_TRY(ro_blame_at("start", start, status));
    }
    return RO_OK;
}

static ro_status hold(contest *c, size_t starts, ro_solver *model)
{
    const ro_problem *p = c->problem;
    const size_t size = ro_point_size(p->manifold);
    double *given = ro_scratch(model->w, size);
    ro_vec_copy(size, c->x, given);
    c->given = given;
    model->w->threads = model->next_settings.threads;
    if (!c->threaded)
        return run_some(c, 0, starts, NULL, model->w);
    const size_t threads = ro_workspace_threads(model->w);
    ro_thread_pool *pool;
    RO_TRY(ro_thread_pool_create(&pool, threads, ro_workspace_size(p->manifold), 0));
    const ro_status status =
        ro_thread_pool_run(pool, threads, &(ro_job){run_some, c, starts, 1, 0, NULL});
    ro_thread_pool_destroy(pool);
    return status;
}

ro_status ro_multistart(const ro_problem *p, const char *solver, const char *options, size_t starts,
                        double *x, ro_result *result)
{
    ro_result_clear(result);
    RO_NEED(x);
    if (starts == 0)
        return ro_fail(RO_BAD_ARGUMENT, "starts is 0: x itself is the first");
    ro_solver *model;
    RO_TRY(ro_solver_create(&model, p, solver, options));
    if (p->has_fixed && starts > 1) {
        ro_solver_destroy(model);
        return ro_fail(RO_UNSUPPORTED, "a random start would move the fixed factors");
    }
    contest c = {p,
                 solver,
                 options,
                 .threaded = p->flags & RO_REENTRANT && !p->shard.cluster && starts > 1,
                 .began = ro_clock(),
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .x = x,
                 .best.start = SIZE_MAX};
    const ro_status status = hold(&c, starts, model);
    ro_solver_destroy(model);
    pthread_mutex_destroy(&c.lock);
    if (result && c.best.start != SIZE_MAX) {
        *result = c.best.result;
        result->iterations = c.iterations;
        result->evaluations = c.evaluations;
        result->passes = c.passes;
        result->seconds = ro_clock() - c.began;
        if (status != RO_OK)
            result->stop = status == RO_NOT_CONVERGED ? RO_STOP_SECONDS
                           : status == RO_CANCELLED   ? RO_STOP_CANCELLED
                                                      : RO_STOP_FAILED;
    }
    RO_TRY(status);
    return c.best.status == RO_OK ? RO_OK : ro_fail(c.best.status, "%s", c.best.message);
}

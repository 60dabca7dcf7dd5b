/* A solver as an object: its method, its options, and the one-call forms. */
#include "solvers/solver.h"

#include "base/options.h"
#include "solvers/driver/boundary.h"

#include <inttypes.h>
#include <stdlib.h>

#define FIELD(name) offsetof(ro_settings, name)

static const ro_option shared_options[] = {
    {"tol", RO_OPTION_REAL, FIELD(tol), "auto", 0, INFINITY,
     .help = "stop at this error; 0 goes as far as rounding allows; by default 1e-8, 1e-7 for a "
             "search, 1e-4 for sgd, nag and adam, or a ready-made problem's own"},
    {"gradient_tol", RO_OPTION_REAL, FIELD(gradient_tol), "0", 0, INFINITY,
     .help =
         "stop at this gradient norm, and not before unless tol is set too; 0 for no such test"},
    {"target", RO_OPTION_REAL, FIELD(target), "-inf", -INFINITY, INFINITY,
     .help = "stop at this cost"},
    {"max_iterations", RO_OPTION_COUNT, FIELD(max_iterations), "auto", 1, INFINITY,
     .help = "limit on iterations; by default 10000, or 1000 + 100000 / batches epochs of a "
             "stochastic solver"},
    {"max_evaluations", RO_OPTION_COUNT, FIELD(max_evaluations), "auto", 1, INFINITY,
     .help = "limit on the batches evaluated; by default none"},
    {"max_passes", RO_OPTION_REAL, FIELD(max_passes), "inf", 0, INFINITY,
     .help = "limit on passes over the terms"},
    {"max_seconds", RO_OPTION_REAL, FIELD(max_seconds), "inf", 0, INFINITY,
     .help = "limit on time"},
    {"scaling", RO_OPTION_CHOICE, FIELD(scaling), "auto", .choices = "auto|none",
     .help = "whether the steps on a badly scaled problem follow the units that are learnt"},
    {"seed", RO_OPTION_COUNT, FIELD(seed), "0", 0, INFINITY, .help = "one seed gives one result"},
    {"threads", RO_OPTION_COUNT, FIELD(threads), "auto", 0, 4096,
     .help = "the most threads; by default OpenMP's setting"},
    {"trace", RO_OPTION_TEXT, FIELD(trace), "",
     .help = "a file for a line an iteration, in columns for gnuplot"},
    {0}};

static const ro_option naming_options[] = {
    {"solver", RO_OPTION_TEXT, FIELD(solver), "auto", .help = "the method"}, {0}};

const ro_option *ro_shared_options(void)
{
    return shared_options;
}

/* The method that `name` asks for or, if that is NULL, the option "solver". */
static ro_status find_method(const char *name, const char *options, ro_settings *settings,
                             const ro_method **method)
{
    RO_TRY(ro_options_pick(naming_options, options, settings));
    if (name && strcmp(settings->solver, "auto") != 0 && strcmp(settings->solver, name) != 0)
        return ro_fail(RO_BAD_OPTION, "two solvers are named: %s and %s", name, settings->solver);
    return ro_method_find(name ? name : settings->solver, method);
}

static ro_status read_options(const char *options, const ro_method *method, void *state,
                              const ro_option *problem_options, ro_settings *settings)
{
    const ro_option_set sets[] = {{shared_options, settings},
                                  {method->options, state},
                                  {naming_options, NULL},
                                  {problem_options, NULL}};
    return ro_options_read(sets, sizeof sets / sizeof *sets, options);
}

ro_status ro_settings_read(const char *options, const ro_option *problem_options,
                           ro_settings *settings)
{
    const ro_method *method = NULL;
    RO_TRY(find_method(NULL, options, settings, &method));
    if (method->step)
        return read_options(options, method, NULL, problem_options, settings);
    /* What "auto" picks for a ready-made problem is known only once the problem is made. */
    static const char *const picks[] = {"trust-regions", "lbfgs", "cg"};
    ro_status status = RO_BAD_OPTION;
    for (size_t i = 0; i < sizeof picks / sizeof *picks && status == RO_BAD_OPTION; i++)
        status = read_options(options, ro_method_named(picks[i]), NULL, problem_options, settings);
    return status;
}

/* A method by its name, which may be NULL, or by a user's table. */
typedef struct {
    const char *name;
    const ro_method_ops *own;
} request;

static ro_status configure(ro_solver *s, request wanted, const char *options,
                           const ro_option *problem_options)
{
    const ro_method *named = &s->own_method;
    RO_TRY(wanted.own ? ro_method_adopt(s, wanted.own)
                      : find_method(wanted.name, options, &s->next_settings, &named));
    s->method = ro_method_form(named, s->problem);
    s->state = calloc(1, s->method->state_size);
    s->next_state = calloc(1, s->method->state_size);
    if (!s->state || !s->next_state)
        return ro_no_memory();
    const ro_status status =
        read_options(options, s->method, s->next_state, problem_options, &s->next_settings);
    if (status == RO_BAD_OPTION && !named->step)
        return ro_fail(status, "%s (auto picked %s)", ro_last_error(), s->method->name);
    RO_TRY(status);
    RO_TRY(ro_method_check(s->method, s->problem, s->next_state));
    if (!s->problem->traits && !s->problem->normal && !s->method->rule)
        RO_TRY(ro_stand_in_create(&s->total_space, s->problem->manifold, RO_TOTAL_SPACE));
    if (s->total_space.count)
        s->store.manifold = ro_stand_in_last(&s->total_space);
    return ro_problem_workspace(s->problem, 0, &s->w);
}

static ro_status create(ro_solver **s, const ro_problem *p, request wanted, const char *options,
                        const ro_option *problem_options)
{
    RO_NEED(s);
    *s = NULL;
    RO_NEED(p);
    ro_solver *created = calloc(1, sizeof *created);
    if (!created)
        return ro_cluster_agree(p->shard.cluster, ro_no_memory());
    ro_result_clear(&created->result);
    created->original = p;
    created->copy = *p;
    created->problem = &created->copy;
    created->size = ro_tangent_size(p->manifold);
    created->store.manifold = p->manifold;
    const ro_status status =
        ro_cluster_agree(p->shard.cluster, configure(created, wanted, options, problem_options));
    if (status == RO_OK)
        *s = created;
    else
        ro_solver_destroy(created);
    return status;
}

ro_status ro_solver_create(ro_solver **s, const ro_problem *p, const char *name,
                           const char *options)
{
    return create(s, p, (request){.name = name}, options, NULL);
}

ro_status ro_solver_create_own(ro_solver **s, const ro_problem *p, const ro_method_ops *ops,
                               const char *options)
{
    RO_NEED(s);
    *s = NULL;
    RO_NEED(ops);
    return create(s, p, (request){.own = ops}, options, NULL);
}

void ro_solver_destroy(ro_solver *s)
{
    if (!s)
        return;
    if (s->trace)
        fclose(s->trace);
    ro_boundary_destroy(s->boundary);
    ro_store_empty(&s->store);
    ro_arena_free(&s->store.blocks);
    ro_workspace_destroy(s->w);
    ro_stand_in_free(&s->total_space);
    free(s->state);
    free(s->next_state);
    free(s);
}

const char *ro_solver_name(const ro_solver *s)
{
    return s->method->name;
}

#define NEXT_SETS(s)                                                                               \
    (const ro_option_set[]){{shared_options, &(s)->next_settings},                                 \
                            {(s)->method->options, (s)->next_state}},                              \
        2

ro_status ro_solver_set_real(ro_solver *s, const char *name, double value)
{
    RO_NEED(s);
    return ro_options_set_real(NEXT_SETS(s), name, value);
}

ro_status ro_solver_set_text(ro_solver *s, const char *name, const char *value)
{
    RO_NEED(s);
    return ro_options_set_text(NEXT_SETS(s), name, value);
}

ro_status ro_solver_set_count(ro_solver *s, const char *name, uint64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    return ro_solver_set_text(s, name, digits);
}

void ro_solver_set_monitor(ro_solver *s, ro_monitor_fn fn, void *data)
{
    s->monitor = fn;
    s->monitor_data = data;
}

void ro_solver_set_stopping_test(ro_solver *s, ro_monitor_fn fn, void *data)
{
    s->stopping_test = fn;
    s->stopping_data = data;
}

ro_status ro_solver_set_line_search(ro_solver *s, ro_line_search_fn fn, void *data)
{
    RO_NEED(s);
    const ro_option *o = s->method == &s->own_method ? NULL : s->method->options;
    while (o && o->name && strcmp(o->name, "line_search") != 0)
        o++;
    if (!o || !o->name)
        return ro_fail(RO_UNSUPPORTED, "%s has no line search to replace", s->method->name);
    s->line_search = fn;
    s->line_search_data = data;
    return RO_OK;
}

const double *ro_solver_point(const ro_solver *s)
{
    return s->started ? s->now.point->values : NULL;
}

const ro_result *ro_solver_result(const ro_solver *s)
{
    return &s->result;
}

static ro_status run_from(ro_solver *s, const double *start, double *x, ro_result *result)
{
    ro_status status = ro_solver_set(s, start);
    if (status == RO_OK)
        status = ro_solver_run(s);
    if (ro_solver_point(s))
        ro_vec_copy(ro_point_size(s->problem->manifold), ro_solver_point(s), x);
    if (result)
        *result = s->result;
    return status;
}

ro_status ro_solve(const ro_problem *p, const char *solver, const char *options, double *x,
                   ro_result *result)
{
    ro_result_clear(result);
    ro_solver *s;
    RO_TRY(ro_solver_create(&s, p, solver, options));
    const ro_status status = run_from(s, x, x, result);
    ro_solver_destroy(s);
    return status;
}

ro_status ro_solve_from_start(const ro_problem *p, const char *options,
                              const ro_option *problem_options, double *x, ro_result *result)
{
    ro_solver *s;
    RO_TRY(create(&s, p, (request){0}, options, problem_options));
    double *start = ro_scratch(s->w, ro_point_size(p->manifold));
    ro_workspace_seed(s->w, s->next_settings.seed);
    s->w->threads = s->next_settings.threads;
    ro_status status = p->traits->start(p->data, start, s->w);
    if (status == RO_OK)
        status = run_from(s, start, x, result);
    ro_solver_destroy(s);
    return status;
}

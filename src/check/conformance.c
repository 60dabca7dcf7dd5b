/* The conformance suite: tries each law at a few random points, and keeps its worst error. */
#include "check/conformance.h"

#include <math.h>
#include <riemopt/conformance.h>
#include <stdio.h>

typedef struct {
    uint64_t seed, trials;
    double step;
} settings;

static const ro_option option_table[] = {
    {"seed", RO_OPTION_COUNT, offsetof(settings, seed), "0", 0, INFINITY,
     .help = "of the random points and vectors"},
    {"trials", RO_OPTION_COUNT, offsetof(settings, trials), "3", 1, 1e6,
     .help = "the number of points at which each law is tried"},
    {"step", RO_OPTION_REAL, offsetof(settings, step), "0.1", 1e-4, 10,
     .help =
         "the length of a step, over the point's scale; geodesics so long must be the shortest"},
    {0}};

const ro_option *ro_conformance_options(void)
{
    return option_table;
}

/* Whether a step of twice t->step, either way, ends on the manifold. */
static bool has_room(ro_trial *t)
{
    RO_ARENA_FRAME(&t->store->arena);
    ro_trial attempt = *t;
    for (int side = -2; side <= 2; side += 4)
        ro_trial_move(&attempt, t->m->ops.exp ? ro_point_exp : ro_point_retract, &t->x,
                      side * t->step, t->u);
    return attempt.status == RO_OK;
}

/* Every law meets the same points. */
static bool begin_trial(ro_trial *t, const settings *s, uint64_t index)
{
    enum { MOST_HALVINGS = 6 };
    ro_workspace_seed(t->w, s->seed * 1000003 + index);
    t->x = ro_point_scratch(t->m, t->store);
    if (!ro_trial_note(t, ro_point_randomize(&t->x, t->w)))
        return false;
    double *u = ro_trial_zeros(t), *v = ro_trial_zeros(t);
    ro_point_random_tangent(&t->x, u, t->w);
    ro_point_random_tangent(&t->x, v, t->w);
    t->u = u;
    t->v = v;
    t->scale = ro_point_scale(&t->x, t->w);
    t->scale = t->scale > 0 ? t->scale : 1;
    t->step = s->step * t->scale;
    for (int i = 0; i < MOST_HALVINGS && !has_room(t); i++)
        t->step /= 2;
    return true;
}

static double try_law(ro_trial *t, const settings *s, const ro_law_rule *rule)
{
    double worst = 0;
    t->status = RO_OK;
    for (uint64_t i = 0; i < s->trials && t->status == RO_OK; i++) {
        RO_ARENA_FRAME(&t->store->arena);
        if (begin_trial(t, s, i))
            worst = ro_worse(worst, rule->error(t));
    }
    return t->status == RO_OK ? worst : INFINITY;
}

/* Adds the law to the report, and words the first breach in `verdict`. */
static void record(ro_law law, const ro_trial *t, ro_conformance *report,
                   char verdict[RO_MESSAGE_SIZE])
{
    report->laws[report->count++] = law;
    if (law.error <= law.tolerance || *verdict)
        return;
    if (t->status == RO_OK)
        ro_fail(RO_BAD_ARGUMENT, "the error is %.2g, over %g", law.error, law.tolerance);
    snprintf(verdict, RO_MESSAGE_SIZE, "%.40s breaks the law that `%s` %s: %.300s", t->m->ops.name,
             law.operation, law.statement, t->status == RO_OK ? ro_last_error() : t->message);
}

static ro_status try_laws(ro_trial *t, const settings *s, ro_conformance *report)
{
    const ro_manifold_sizes *sizes = &t->m->sizes;
    const bool same_sizes =
        sizes->point_size == sizes->tangent_size && sizes->point_size == sizes->ambient_size;
    const unsigned has = ro_manifold_capabilities(t->m) | (same_sizes ? RO_SAME_SIZES : 0U);
    const ro_law_rule *const tables[] = {ro_algebraic_laws, ro_differential_laws,
                                         ro_structural_laws};
    char verdict[RO_MESSAGE_SIZE] = "";
    for (size_t i = 0; i < 3; i++)
        for (const ro_law_rule *rule = tables[i]; rule->operation; rule++) {
            if (rule->needs & ~has)
                continue;
            const double error = try_law(t, s, rule);
            if (t->status == RO_NO_MEMORY) /* which is no verdict on the manifold */
                return ro_fail(RO_NO_MEMORY, "%s", t->message);
            record((ro_law){rule->operation, rule->statement, error, rule->tolerance}, t, report,
                   verdict);
        }
    const ro_arena *a = &t->w->arena;
    t->status = RO_OK;
    record((ro_law){"scratch_size", "covers what every operation takes",
                    (double)a->most_spilled / (double)a->size, 0},
           t, report, verdict);
    return *verdict ? ro_fail(RO_BAD_ARGUMENT, "%s", verdict) : RO_OK;
}

ro_status ro_check_manifold(const ro_manifold *m, const char *options, ro_conformance *report)
{
    ro_conformance unwanted;
    report = report ? report : &unwanted;
    report->count = 0;
    RO_NEED(m);
    settings s;
    RO_TRY(ro_options_parse(option_table, options, &s));
    /* A defaulted operation takes an ambient vector, and each request is rounded up. */
    const size_t scratch =
        m->sizes.scratch_size + m->sizes.ambient_size + (size_t)16 * RO_ARENA_ALIGNMENT;
    ro_trial t = {.m = m};
    ro_status status = ro_workspace_create_sized(&t.w, scratch, 0);
    if (status == RO_OK)
        status = ro_workspace_create_sized(
            &t.store,
            (64 + ro_structural_vectors(m)) *
                (ro_trial_longest(m) + m->sizes.factors_size + RO_ARENA_ALIGNMENT),
            0);
    if (status == RO_OK)
        status = try_laws(&t, &s, report);
    ro_workspace_destroy(t.w);
    ro_workspace_destroy(t.store);
    return status;
}

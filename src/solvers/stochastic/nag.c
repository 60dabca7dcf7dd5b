/* Riemannian Nesterov acceleration (Roy, Harandi, Nock and Hartley, 2019):
 *
 *     theta' = Exp_m(-step grad f(m)),    m' = Exp_theta'(-momentum Log_theta'(theta)),
 *
 * or the same with a retraction and its first-order inverse. The paper's Eq. 4 has the opposite
 * sign in m', which brakes; its Eq. 2 is right. */
#include "solvers/stochastic/rule.h"

enum { LOOKAHEAD, THETA };
enum { RETRACTION, GEODESIC };

typedef struct {
    ro_epochs epochs;
    double momentum;
    int form;
} nag;

static const ro_option options[] = {RO_SCHEDULE_OPTIONS,
                                    {"momentum", RO_OPTION_REAL, offsetof(nag, momentum), "0.9", 0,
                                     0.9999, .help = "the share of the last step that is repeated"},
                                    {"form", RO_OPTION_CHOICE, offsetof(nag, form), "retraction",
                                     .choices = "retraction|exp",
                                     .help = "move by the retraction, or by exp and log"},
                                    {0}};

static ro_status check(const ro_problem *p, const void *state)
{
    const nag *o = state;
    RO_TRY(ro_schedule_check(p, state));
    return ro_manifold_require(p->manifold, o->form == GEODESIC ? RO_HAS_EXP | RO_HAS_LOG : 0);
}

static ro_status update(const ro_update *u)
{
    const nag *o = u->options;
    ro_point *const *from = u->from->points, *const *to = u->to->points;
    double *v = u->scratch;
    ro_vec_scale(u->size, -u->step, u->grad, v);
    ro_rule_unscale(u, v);
    if (o->form == RETRACTION) {
        RO_TRY(ro_point_retract(from[LOOKAHEAD], v, to[THETA], u->w));
        return ro_point_extrapolate(to[THETA], from[THETA], o->momentum, to[LOOKAHEAD], u->w);
    }
    RO_TRY(ro_point_exp(from[LOOKAHEAD], v, to[THETA], u->w));
    RO_TRY(ro_point_log(to[THETA], from[THETA], v, u->w));
    ro_vec_scale(u->size, -o->momentum, v, v);
    return ro_point_exp(to[THETA], v, to[LOOKAHEAD], u->w);
}

/* 1 / L, as in Nesterov's method; under noise half of that, since momentum adds it up. */
static double factor(const void *state, bool noisy)
{
    (void)state;
    return noisy ? 0.5 : 1;
}

static double gain(const void *state)
{
    const nag *o = state;
    return 1 / (1 - o->momentum);
}

static const ro_rule rule = {.points = 2, .update = update, .factor = factor, .gain = gain};

const ro_method ro_nag = {.name = "nag",
                          .summary = "stochastic gradients with Nesterov's momentum (rNAG)",
                          .options = options,
                          .state_size = sizeof(nag),
                          .check = check,
                          .allocate = ro_epochs_allocate,
                          .start = ro_epochs_restart,
                          .restart = ro_epochs_restart,
                          .step = ro_epochs_step,
                          .rule = &rule};

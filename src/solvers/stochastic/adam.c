/* Riemannian Adam and AMSGrad (Bécigneul and Ganea, 2019). On each leaf of a product,
 *
 *     m = beta1 transport(m) + (1 - beta1) grad,    v = beta2 v + (1 - beta2) |grad|^2,
 *     x = R_x(-step m / sqrt(v)),
 *
 * with both means corrected for their start at 0. AMSGrad divides by the largest v so far. A leaf
 * has no coordinates, so its v is one number. There is no epsilon, which would fix a scale. */
#include "geometry/leaves.h"
#include "solvers/stochastic/rule.h"

enum { MOMENT_FLOPS = 200 }; /* what a product does in the time of a leaf's root and quotient */

typedef struct {
    ro_epochs epochs;
    double beta1, beta2;
    int amsgrad;
} adam;

static const ro_option options[] = {RO_SCHEDULE_OPTIONS,
                                    {"beta1", RO_OPTION_REAL, offsetof(adam, beta1), "0.9", 0,
                                     0.9999, .help = "the memory of the mean gradient"},
                                    {"beta2", RO_OPTION_REAL, offsetof(adam, beta2), "0.999", 0,
                                     0.999999, .help = "the memory of the mean squared norm"},
                                    {"amsgrad", RO_OPTION_CHOICE, offsetof(adam, amsgrad), "yes",
                                     .choices = "no|yes",
                                     .help = "never let the mean squared norm fall"},
                                    {0}};

/* A given step is the length of each leaf's move. An automatic one is a rate, which a leaf's share
 * of the largest gradient makes a length. */
static double step_length(const ro_update *u, size_t leaves, const double *norms)
{
    const adam *o = u->options;
    if (!isnan(o->epochs.options.step))
        return u->step;
    u->to->largest_norm = fmax(u->from->largest_norm, ro_vec_norm(leaves, norms));
    return u->step * u->to->largest_norm / sqrt((double)leaves);
}

/* hypot, which is slow, only where the squares leave the range. */
static double root_of_squares(double a, double b)
{
    const double square = a * a + b * b;
    return isnormal(square) || (a == 0 && b == 0) ? sqrt(square) : hypot(a, b);
}

typedef struct {
    const ro_update *u;
    size_t leaves;
    double length;
} moment_work;

/* Takes each leaf's norm into its moment, and replaces it by the multiple of m that it moves by. */
static void update_moments(const void *context, double from, double to)
{
    const moment_work *work = context;
    const ro_update *u = work->u;
    const adam *o = u->options;
    double *norms = u->numbers;
    const double keep = sqrt(o->beta2), take = sqrt(1 - o->beta2);
    const double log_beta1 = log(o->beta1), log_beta2 = log(o->beta2);
    double k = 0, correction = 0; /* most leaves have taken as many steps as the one before */
    for (size_t i = ro_share(from, work->leaves), end = ro_share(to, work->leaves); i < end; i++) {
        const ro_second_moment old = u->from->moments[i];
        if (k != old.steps + 1) {
            k = old.steps + 1;
            correction = sqrt(1 - exp(k * log_beta2)) / (1 - exp(k * log_beta1));
        }
        const double root = root_of_squares(keep * old.root, take * norms[i]);
        const double largest = root > old.largest_root ? root : old.largest_root;
        const double divisor = o->amsgrad ? largest : root;
        u->to->moments[i] = (ro_second_moment){k, root, largest};
        norms[i] = divisor > 0 ? -work->length * correction / divisor : 0;
    }
}

static ro_status update(const ro_update *u)
{
    const adam *o = u->options;
    const ro_point *x = u->from->points[0];
    const size_t leaves = ro_leaf_count(x->manifold), size = ro_tangent_size(x->manifold);
    double *mean = u->scratch, *step = u->to->vectors[0];
    ro_leaf_norms(u->count, x, u->grad, u->numbers, u->scratch, u->w);
    const moment_work work = {u, u->count * leaves, step_length(u, u->count * leaves, u->numbers)};
    ro_split(MOMENT_FLOPS * work.leaves, update_moments, &work);
    ro_vec_add(u->size, o->beta1, u->from->vectors[0], 1 - o->beta1, u->grad, mean);
    for (size_t i = 0; i < u->count; i++)
        ro_leaves_multiply(x->manifold, u->numbers + i * leaves, mean + i * size, step + i * size);
    return ro_rule_move_with(u, step, mean);
}

static double factor(const void *state, bool noisy)
{
    (void)state, (void)noisy;
    return 1;
}

static double gain(const void *state)
{
    (void)state;
    return 1;
}

static const ro_rule rule = {
    .points = 1, .vectors = 1, .moments = true, .update = update, .factor = factor, .gain = gain};

const ro_method ro_adam = {.name = "adam",
                           .summary =
                               "Adam and AMSGrad; a given step is the length of each factor's move",
                           .options = options,
                           .state_size = sizeof(adam),
                           .check = ro_schedule_check,
                           .allocate = ro_epochs_allocate,
                           .start = ro_epochs_restart,
                           .restart = ro_epochs_restart,
                           .step = ro_epochs_step,
                           .rule = &rule};

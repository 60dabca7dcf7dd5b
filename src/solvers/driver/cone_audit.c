#include "solvers/driver/cone_audit.h"

#include "geometry/leaves.h"
#include "geometry/stand_in.h"

static const double multiples[] = {0.95, 1.05, 0.5, 2, 0.25}; /* the last rounds no factor */
/* A looser tolerance is not far under those steps. A greater depth leaves any metric its digits. */
static const double loosest_tol = 1e-3, greatest_depth = 1e-6;
/* Of the cost and its fall so far. The usual estimate of rounding rests on the lost digits. */
static const double least_change = 1e-5;
static const double deviations = 4; /* of noise that has been measured */

/* *change = that of the cost when each factor that is a cone is multiplied by t. */
static ro_status try_multiple(ro_solver *s, double t, double *change)
{
    size_t count;
    const ro_run *runs = ro_leaf_runs(s->problem->manifold, &count);
    ro_point_copy(s->now.point, s->probe.point);
    for (const ro_run *r = runs; r < runs + count; r++) {
        const ro_stand_ins *own = r->manifold->stand_ins;
        for (size_t i = 0; own && own->roots && own->roots->is_cone && i < r->count; i++) {
            double *leaf = s->probe.point->values + ro_run_at(r, i).point;
            ro_vec_scale(ro_point_size(r->manifold), t, leaf, leaf);
        }
    }
    ro_iterate trial = ro_solver_for_cost(s, &s->probe);
    const ro_status status =
        ro_point_refresh(trial.point, s->w) == RO_OK ? ro_solver_evaluate(s, &trial) : RO_UNDEFINED;
    *change = trial.cost - s->now.cost;
    return ro_outside_is_infinite(status, change);
}

ro_status ro_audit_cones(ro_solver *s)
{
    const ro_progress *p = &s->progress;
    if (s->method->amend || s->problem->has_fixed || p->tol > loosest_tol ||
        !(ro_point_depth(s->now.point, s->w).of_set < greatest_depth))
        return RO_OK;
    const double scale = fabs(s->now.cost) + fabs(p->first_cost - s->now.cost);
    const double negligible = fmax(least_change * scale, deviations * p->cost_noise);
    bool refuted = false;
    for (size_t i = 0; i < sizeof multiples / sizeof *multiples && !refuted; i++) {
        double change;
        RO_TRY(try_multiple(s, multiples[i], &change));
        refuted = change < -negligible;
    }
    if (refuted) {
        s->result.stop = RO_STOP_STALLED;
        s->result.error = INFINITY;
        s->doubt = "the point is too ill-conditioned for this metric: start nearer the answer's "
                   "size, or use the affine-invariant one";
    }
    return RO_OK;
}

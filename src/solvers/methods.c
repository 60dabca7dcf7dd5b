/* The table of solvers. */
#include "base/options.h"
#include "solvers/line_search/lbfgs.h"

extern const ro_method ro_sgd, ro_nag, ro_adam, ro_svrg, ro_vrnag, ro_srg, ro_descent, ro_bb, ro_cg,
    ro_lbfgs, ro_trust_regions, ro_arc, ro_levenberg_marquardt, ro_sparse_levenberg_marquardt,
    ro_augmented_lagrangian, ro_proximal, ro_subgradient, ro_nelder_mead, ro_particle_swarm;

static const ro_method automatic = {.name = "auto",
                                    .summary = "picks one of the others to suit the problem"};

static const ro_method *const methods[] = {
    &automatic,
    &ro_sgd,
    &ro_nag,
    &ro_adam,
    &ro_svrg,
    &ro_vrnag,
    &ro_srg,
    &ro_descent,
    &ro_bb,
    &ro_cg,
    &ro_lbfgs,
    &ro_trust_regions,
    &ro_arc,
    &ro_levenberg_marquardt,
    &ro_augmented_lagrangian,
    &ro_proximal,
    &ro_subgradient,
    &ro_nelder_mead,
    &ro_particle_swarm,
};

const char *ro_solver_list(size_t index)
{
    return index < sizeof methods / sizeof(const ro_method *) ? methods[index]->name : NULL;
}

const ro_method *ro_method_named(const char *name)
{
    for (size_t i = 0; name && ro_solver_list(i); i++)
        if (strcmp(methods[i]->name, name) == 0)
            return methods[i];
    return NULL;
}

ro_status ro_method_find(const char *name, const ro_method **method)
{
    *method = ro_method_named(name);
    if (*method)
        return RO_OK;
    ro_spelling spelling = {.misspelt = name};
    for (size_t i = 0; ro_solver_list(i); i++)
        ro_spelling_offer(&spelling, ro_solver_list(i));
    ro_fail(RO_BAD_OPTION, "unknown solver \"%s\"; the nearest is \"%s\"", name, spelling.nearest);
    return RO_BAD_OPTION;
}

/* docs/solvers.md has the measurements. L-BFGS takes about half the evaluations of conjugate
 * gradients, which win only where those are cheap beside transporting a history. */
const ro_method *ro_method_for(const ro_problem *p)
{
    if (p->constraints.count)
        return &ro_augmented_lagrangian;
    if (p->l1 > 0)
        return &ro_proximal;
    if (p->residuals.count || p->normal)
        return &ro_levenberg_marquardt;
    if (p->traits && p->traits->nearly_quadratic)
        return p->hessian ? &ro_trust_regions : &ro_bb;
    if (p->traits)
        return p->preconditioner ? &ro_cg : &ro_lbfgs;
    if (p->hessian)
        return &ro_trust_regions;
    enum { CHEAP_TO_CARRY = 256 }; /* doubles in a tangent vector */
    const bool light =
        ro_lbfgs_stays_in_place(p->manifold) || ro_tangent_size(p->manifold) <= CHEAP_TO_CARRY;
    return light || p->terms > 1 || p->flags & RO_COST_ONLY ? &ro_lbfgs : &ro_cg;
}

const ro_method *ro_method_form(const ro_method *named, const ro_problem *p)
{
    const ro_method *method = named->step ? named : ro_method_for(p);
    return method == &ro_levenberg_marquardt && p->normal ? &ro_sparse_levenberg_marquardt : method;
}

static ro_status check(const ro_method *method, const ro_problem *p, const void *state)
{
    enum { MOST_SEARCHED = 1000 }; /* dimensions */
    if (p->l1 > 0 && p->constraints.count)
        return ro_fail(RO_UNSUPPORTED, "no solver takes both an l1 term and constraints");
    if (p->l1 > 0 && !method->takes_l1)
        return ro_fail(RO_UNSUPPORTED, "it cannot take the l1 term; proximal can");
    if (p->constraints.count && !method->takes_constraints)
        return ro_fail(RO_UNSUPPORTED, "it cannot take constraints; augmented-lagrangian can");
    if (p->has_fixed && (ro_method_searches(method) || p->l1 > 0 || p->constraints.count))
        return ro_fail(RO_UNSUPPORTED, "it would move the fixed factors");
    const size_t dimension = ro_manifold_dimension(p->manifold);
    if (method->kind == RO_SOLVER_DERIVATIVE_FREE && dimension > MOST_SEARCHED)
        return ro_fail(RO_UNSUPPORTED,
                       "the dimension is %zu, over its limit of %d; lbfgs takes RO_COST_ONLY too",
                       dimension, MOST_SEARCHED);
    return method->check ? method->check(p, state) : RO_OK;
}

ro_status ro_method_check(const ro_method *method, const ro_problem *p, const void *state)
{
    return ro_blame(method->name, check(method, p, state));
}

ro_solver_kind ro_solver_kind_of(const char *name)
{
    const ro_method *method = ro_method_named(name);
    return !method ? RO_SOLVER_EXACT : method->rule ? RO_SOLVER_NOISY : method->kind;
}

const char *ro_solver_summary(const char *name)
{
    const ro_method *method = ro_method_named(name);
    return method ? method->summary : NULL;
}

const ro_option *ro_solver_options(const char *name)
{
    static const ro_option none[] = {{0}};
    const ro_method *method = ro_method_named(name);
    return !method ? NULL : method->options ? method->options : none;
}

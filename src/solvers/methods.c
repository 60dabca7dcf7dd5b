/* The table of solvers. */
#include "core/options.h"
#include "solvers/method.h"

extern const ro_method ro_sgd, ro_nag, ro_svrg, ro_vrnag, ro_cg, ro_trust_regions;

static const ro_method automatic = {.name = "auto",
                                    .summary = "picks one of the others to suit the problem"};

static const ro_method *const methods[] = {
    &automatic, &ro_sgd, &ro_nag, &ro_svrg, &ro_vrnag, &ro_cg, &ro_trust_regions,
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

const ro_method *ro_method_for(const ro_problem *p)
{
    enum { MANY_TERMS = 5000 }; /* from here on, passes cost more than steps */
    if (p->traits)
        return p->traits->nearly_quadratic && p->hessian ? &ro_trust_regions : &ro_cg;
    if (p->hessian)
        return &ro_trust_regions;
    return p->terms >= MANY_TERMS && !p->preconditioner ? &ro_vrnag : &ro_cg;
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

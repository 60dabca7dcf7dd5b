/* A formula as a problem: a cost or residuals, and perhaps constraints. */
#include "problem/problem.h"
#include "formula/evaluator.h"
#include "formula/formula.h"

#include <riemopt/combinators.h>
#include <stdlib.h>

typedef struct {
    char terms[RO_TEXT_SIZE];
    int value;
    uint64_t max_entries;
} settings;

enum { COST, GAIN, RESIDUALS };

const ro_option *ro_formula_options(void)
{
    static const ro_option table[] = {
        {"terms", RO_OPTION_TEXT, offsetof(settings, terms), "", 0, 0, NULL,
         "the arrays whose first axis counts the terms, separated by commas"},
        {"value", RO_OPTION_CHOICE, offsetof(settings, value), "cost", 0, 0, "cost|gain|residuals",
         "what the formula gives: a cost, a number to maximize, or residuals"},
        {"max_entries", RO_OPTION_COUNT, offsetof(settings, max_entries), "2147483647", 1,
         RO_MOST_ENTRIES, NULL, "the most entries in any one result within the formula"},
        {0}};
    return table;
}

/* The cost, the residuals or the constraints. The first two programs of a cost come also for
 * batches that are lists. */
typedef struct {
    ro_evaluator evaluator;
    size_t count; /* of values */
    ro_program values[2], gradient[2];
    ro_directional directional; /* the Hessian of a cost, or the Jacobian of residuals */
} function;

typedef struct {
    function objective, constraints;
    size_t terms, equalities;
    ro_manifold *product; /* of several unknowns */
} compiled;

static void release(void *data)
{
    compiled *c = data;
    ro_evaluator_free(&c->objective.evaluator);
    ro_evaluator_free(&c->constraints.evaluator);
    ro_manifold_destroy(c->product);
    free(c);
}

/* ---- Callbacks */

/* A batch gives its share of the whole: the formula with its sums scaled up, times its count. */
static ro_call call_of(const ro_batch *b, size_t terms, const double *direction, double *values,
                       double *vector)
{
    const double count = terms > 1 ? (double)b->count : 1;
    return (ro_call){.bases = {[RO_BASE_POINT] = (double *)b->x,
                               [RO_BASE_DIRECTION] = (double *)direction,
                               [RO_BASE_VALUES] = values,
                               [RO_BASE_VECTOR] = vector},
                     .count = b->count,
                     .first = b->first,
                     .indices = b->indices,
                     .term_weight = (double)terms / count,
                     .output_weight = count};
}

static int run(function *f, const ro_program *program, ro_call call)
{
    return ro_evaluator_call(&f->evaluator, program, call);
}

static int run_directional(compiled *c, ro_call call)
{
    return ro_evaluator_call_directional(&c->objective.evaluator, &c->objective.directional, call);
}

/* With one term, a batch may still list it several times. */
static int cost(const ro_batch *b, double *value, double *grad, void *data)
{
    compiled *c = data;
    const bool listed = b->indices && c->terms > 1;
    ro_call call = call_of(b, c->terms, NULL, value, grad);
    call.output_weight = (double)b->count;
    function *f = &c->objective;
    return grad ? ro_evaluator_call_keeping(&f->evaluator, &f->gradient[listed], &f->directional,
                                            call)
                : run(f, &f->values[listed], call);
}

/* The solvers ask for all terms. */
static int hessian(const ro_batch *b, const double *u, double *out, void *data)
{
    compiled *c = data;
    int returned = b->indices ? 0 : run_directional(c, call_of(b, c->terms, u, NULL, out));
    for (size_t k = 0; b->indices && k < b->count && !returned; k++)
        returned = hessian(&(ro_batch){.x = b->x, .count = 1, .first = b->indices[k]}, u, out, c);
    return returned;
}

static int residual_values(const ro_batch *b, double *out, void *data)
{
    function *f = &((compiled *)data)->objective;
    return ro_evaluator_call_keeping(&f->evaluator, f->values, &f->directional,
                                     call_of(b, 1, NULL, out, NULL));
}

static int residual_adjoint(const ro_batch *b, const double *v, double *out, void *data)
{
    function *f = &((compiled *)data)->objective;
    return run(f, f->gradient, call_of(b, 1, v, NULL, out));
}

static int residual_derivative(const ro_batch *b, const double *u, double *out, void *data)
{
    return run_directional(data, call_of(b, 1, u, out, NULL));
}

static int constraint_values(const ro_batch *b, double *out, void *data)
{
    function *f = &((compiled *)data)->constraints;
    return run(f, f->values, call_of(b, 1, NULL, out, NULL));
}

static int constraint_adjoint(const ro_batch *b, const double *v, double *out, void *data)
{
    function *f = &((compiled *)data)->constraints;
    return run(f, f->gradient, call_of(b, 1, v, NULL, out));
}

/* ---- Compiling */

typedef struct {
    const ro_formula *formula;
    settings settings;
    ro_term_arrays terms;
    const ro_manifold *manifold;
    bool sharded;
} request;

/* Begins a function, with the formula's names and steps in *s. Gives the last statement. */
static ro_status begin(function *f, const request *r, const ro_term_arrays *terms, ro_scope *s,
                       const ro_syntax **last)
{
    RO_TRY(ro_evaluator_init(&f->evaluator, (double)r->settings.max_entries));
    *s = (ro_scope){.graph = f->evaluator.graph};
    ro_scope_bind(s, r->formula, terms);
    *last = ro_scope_enter(s, &r->formula->parsed);
    return s->graph->status;
}

/* Appends the entries of x to the function's values. Complex ones are pairs. */
static void append_values(function *f, ro_summand **list, ro_value x)
{
    ro_graph *g = f->evaluator.graph;
    const ptrdiff_t field = x.kind == RO_VALUE_COMPLEX ? 2 : 1;
    if (!ro_need_array(g, &x))
        return;
    ro_home home = ro_home_of(RO_BASE_VALUES, NULL, (ptrdiff_t)f->count, x.re.shape);
    for (ptrdiff_t k = 0; k < x.re.shape.axes; k++)
        home.strides[k] *= field;
    ro_summands_add(g, list, x.re, home);
    home.offset++;
    ro_summands_add(g, list, x.im, home);
    f->count += (size_t)(field * ro_entries_from(x.re.shape, 0));
}

/* The values, and the gradient of their sum under the weights in RO_BASE_DIRECTION. */
static void compile_with_adjoint(function *f, const ro_summand *values)
{
    ro_graph *g = f->evaluator.graph;
    f->values[0] = ro_evaluator_compile(&f->evaluator, values, NULL, false);
    const ro_summand *adjoint = ro_graph_gradient(g, values, true);
    f->gradient[0] = ro_evaluator_compile(&f->evaluator, adjoint, NULL, false);
}

static void compile_cost(function *f, const request *r, const ro_summand *value)
{
    ro_evaluator *e = &f->evaluator;
    ro_evaluator_fold(e, value);
    const ro_summand *gradient = ro_graph_gradient(e->graph, value, false);
    for (int listed = 0; listed <= (r->terms.total > 1); listed++) {
        f->values[listed] = ro_evaluator_compile(e, value, NULL, listed);
        f->gradient[listed] = ro_evaluator_compile(e, value, gradient, listed);
    }
    if (ro_manifold_capabilities(r->manifold) & RO_HAS_HESSIAN)
        f->directional =
            ro_evaluator_compile_directional(e, value, gradient, ro_point_size(r->manifold));
}

static void check_cost(ro_graph *g, const request *r, const ro_value *x)
{
    if (ro_entries_from(x->re.shape, 0) != 1)
        RO_GRAPH_FAIL(g, "a cost is one number, and this is %s; sum it, or set value=residuals",
                      ro_describe_extent(x->re.shape).text);
    if (x->kind == RO_VALUE_COMPLEX)
        RO_GRAPH_FAIL(g, "a cost is real, and this is complex; take real(...) or abs(...)");
    if (r->terms.total > 1 && x->re.node->role != RO_ALL_TERMS)
        RO_GRAPH_FAIL(g, "this is not a sum or a mean over the terms");
}

static ro_status compile_objective(function *f, const request *r)
{
    ro_scope s;
    const ro_syntax *last;
    RO_TRY(begin(f, r, &r->terms, &s, &last));
    ro_graph *g = s.graph;
    const bool is_cost = r->settings.value != RESIDUALS;
    ro_summand *values = NULL;
    for (const ro_syntax *part = is_cost ? last : ro_first_result(last); part; part = part->next) {
        const ro_value x =
            ro_value_scaled(ro_value_of(&s, part), r->settings.value == GAIN ? -1 : 1);
        if (ro_need_array(g, &x) && is_cost)
            check_cost(g, r, &x);
        append_values(f, &values, x);
        ro_scope_blame(&s, part->text.start, part->text);
    }
    if (!is_cost) {
        compile_with_adjoint(f, values);
        f->directional = ro_evaluator_compile_directional(&f->evaluator, NULL, values,
                                                          ro_point_size(r->manifold));
    } else {
        compile_cost(f, r, values);
    }
    return ro_evaluator_finish(&f->evaluator);
}

/* The equalities, or else the inequalities, of one text. */
static void append_constraints(function *f, ro_summand **list, ro_scope s, const ro_parsed *text,
                               bool equalities)
{
    ro_graph *g = s.graph;
    const ro_syntax *left = ro_scope_enter(&s, text)->first;
    for (const ro_syntax *right = left->next; right; left = right, right = right->next) {
        const char sign = *right->label.start;
        if ((sign == '=') != equalities)
            continue;
        const ro_value a = ro_value_of(&s, left), b = ro_value_of(&s, right);
        const ro_value x = ro_value_scaled(ro_value_arithmetic(g, '-', a, b), sign == '>' ? -1 : 1);
        if (x.kind == RO_VALUE_COMPLEX && !equalities)
            RO_GRAPH_FAIL(g, "complex numbers have no order");
        if (x.re.node->role || x.im.node->role)
            RO_GRAPH_FAIL(g, "a constraint cannot use arrays that are spread over ranks");
        append_values(f, list, x);
        ro_scope_blame(&s, right->label.start, (ro_span){left->text.start, right->text.end});
    }
}

static ro_status compile_constraints(compiled *c, const request *r)
{
    function *f = &c->constraints;
    ro_scope s;
    const ro_syntax *last;
    RO_TRY(begin(f, r, r->sharded ? &r->terms : &(ro_term_arrays){"", 1, 1}, &s, &last));
    ro_summand *values = NULL;
    for (int equalities = 1; equalities >= 0; equalities--) {
        size_t index = 0;
        for (const ro_constraint_text *t = r->formula->constraints; t; t = t->next, index++) {
            append_constraints(f, &values, s, &t->parsed, equalities);
            RO_TRY(ro_blame_at("constraint", index, s.graph->status));
        }
        c->equalities = equalities ? f->count : c->equalities;
    }
    compile_with_adjoint(f, values);
    return ro_evaluator_finish(&f->evaluator);
}

/* ---- The problem */

/* All that this rank can find alone. */
static ro_status read_request(request *r, compiled **c, const char *options)
{
    const ro_formula *f = r->formula;
    RO_NEED(f);
    RO_TRY(ro_options_parse(ro_formula_options(), options, &r->settings));
    r->terms.names = r->settings.terms;
    if (r->settings.value == RESIDUALS && *r->terms.names)
        return ro_fail(RO_BAD_OPTION, "residuals take no terms; write their sum of squares");
    if (r->sharded && !*r->terms.names)
        return ro_fail(RO_BAD_OPTION, "terms must name the arrays that are spread over the ranks");
    RO_TRY(ro_count_terms(f, &r->terms));
    *c = calloc(1, sizeof **c);
    return *c ? ro_formula_manifold(f, &r->manifold, &(*c)->product) : ro_no_memory();
}

static ro_status complete(ro_problem *p, compiled *c, request *r)
{
    c->terms = p->terms;
    r->terms.total = (ptrdiff_t)p->terms;
    RO_TRY(compile_objective(&c->objective, r));
    p->grain = p->terms; /* the programs share a batch among threads themselves */
    if (r->settings.value == RESIDUALS) {
        p->residuals = (ro_functions){.count = c->objective.count,
                                      .values = residual_values,
                                      .adjoint = residual_adjoint,
                                      .derivative = residual_derivative};
    } else {
        p->cost = cost;
        p->hessian = c->objective.directional.apply.kernels ? hessian : NULL;
    }
    if (!r->formula->constraints)
        return RO_OK;
    RO_TRY(compile_constraints(c, r));
    const ro_functions constraints = {
        .count = c->constraints.count, .values = constraint_values, .adjoint = constraint_adjoint};
    return ro_problem_set_constraints(p, &constraints, c->equalities);
}

/* Residuals that have the form of blocks are solved as such. */
static ro_status create_as_blocks(ro_problem **p, const request *r)
{
    ro_block_kind kind;
    const ro_manifold *m;
    RO_TRY(ro_formula_blocks(&kind, &m, r->formula, (double)r->settings.max_entries));
    const ro_status status = ro_blocks_problem_create(p, m, 1, &kind, 0, NULL);
    if (status != RO_OK)
        kind.destroy(kind.data);
    return status;
}

ro_status ro_sharded_formula_problem_create(ro_problem **p, const ro_cluster *cluster,
                                            const ro_formula *f, const char *options)
{
    RO_NEED(p);
    request r = {.formula = f, .sharded = cluster && cluster->ranks > 1};
    compiled *c = NULL;
    ro_status status = read_request(&r, &c, options);
    if (status == RO_OK && c && r.settings.value == RESIDUALS) {
        status = create_as_blocks(p, &r);
        if (status == RO_OK || status == RO_NO_MEMORY) {
            release(c);
            return status;
        }
        status = RO_OK;
    }
    status = ro_problem_make(p, cluster, r.manifold, (size_t)r.terms.held, c, RO_REENTRANT, status);
    if (status == RO_OK && c)
        status = ro_cluster_agree(cluster, complete(*p, c, &r));
    if (status == RO_OK) {
        (*p)->release = release;
        return RO_OK;
    }
    ro_problem_destroy(*p);
    *p = NULL;
    if (c)
        release(c);
    return status;
}

ro_status ro_formula_problem_create(ro_problem **p, const ro_formula *f, const char *options)
{
    return ro_sharded_formula_problem_create(p, NULL, f, options);
}

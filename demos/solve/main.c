/* riemopt-solve: optimizes a formula on manifolds. */
#include "cli/memory.h"
#include "solve/example.h"
#include "solve/unknown.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    arguments arguments;
    const char *text;
    data_set data;
    unknown unknowns[MAX_REPEATS];
    size_t unknown_count;
    ro_formula *formula;
    ro_problem *problem;
    double *start;
    run_set runs;
} program;

/* ---- The problem */

static bool is_among_terms(const arguments *a, const char *name)
{
    char copy[RO_TEXT_SIZE], *rest = copy;
    snprintf(copy, sizeof copy, "%s", a->terms ? a->terms : "");
    while (rest)
        if (strcmp(text_cut(&rest, ", "), name) == 0)
            return true;
    return false;
}

/* Each rank reads its own rows of the terms, and the whole of all else. */
static read_request request_for(const arguments *a, const char *name)
{
    read_request request = a->job.request;
    if (!is_among_terms(a, name))
        request.shard = request.shards = 0;
    return request;
}

static ro_status load(program *p, const flag_list *list, bool indices)
{
    for (size_t i = 0; i < list->count; i++) {
        char name[NAME_SIZE], path[PATH_MAX];
        const char *source;
        TRY(blame(indices ? "--indices" : "--data", split_name(list->items[i], name, &source)));
        read_request request = request_for(&p->arguments, name);
        request.sparse = !indices;
        TRY(data_add(&p->data, name, source, &request));
        TRY(indices ? data_make_indices(&p->data, p->arguments.first_index) : RO_OK);
        data_split_source(source, path);
        TRY(ranks_compare_input(data_find(&p->data, name)->rank ? path : NULL));
    }
    return RO_OK;
}

static const unknown *find_unknown(const program *p, const char *name)
{
    for (const unknown *u = p->unknowns; u < p->unknowns + p->unknown_count; u++)
        if (strcmp(u->name, name) == 0)
            return u;
    return NULL;
}

static ro_status add_unknown(program *p, const char *text, size_t *offset)
{
    unknown *u = &p->unknowns[p->unknown_count++];
    const char *words;
    TRY(split_name(text, u->name, &words));
    if (find_unknown(p, u->name) != u || data_find(&p->data, u->name))
        return FAIL(RO_BAD_OPTION, "%s is given twice", u->name);
    TRY(blame(u->name, unknown_create(u, words, &p->data)));
    u->offset = *offset;
    *offset += ro_point_size(unknown_manifold(u));
    return ro_formula_set_unknown(p->formula, u->name, unknown_manifold(u));
}

static ro_status compile(program *p)
{
    const arguments *a = &p->arguments;
    char options[2 * RO_TEXT_SIZE];
    snprintf(options, sizeof options, "value=%s terms=\"%s\"",
             a->maximize   ? "gain"
             : a->minimize ? "cost"
                           : "residuals",
             a->terms ? a->terms : "");
    TRY(data_give(&p->data, p->formula));
    TRY(ranks_meet());
    return ro_sharded_formula_problem_create(&p->problem, ranks_cluster(), p->formula, options);
}

/* The texts come first, so that a slip in them is found before any file is read. */
static ro_status make_problem(program *p, double *began)
{
    arguments *a = &p->arguments;
    TRY(a->unknowns.count ? RO_OK : make_example(a, &p->data));
    p->text = a->minimize ? a->minimize : a->maximize ? a->maximize : a->least_squares;
    TRY(ro_formula_create(&p->formula, p->text));
    for (size_t i = 0; i < a->constraints.count; i++)
        TRY(blame("--constraint", ro_formula_add_constraint(p->formula, a->constraints.items[i])));
    TRY(load(p, &a->data, false));
    TRY(load(p, &a->indices, true));
    for (size_t i = 0, offset = 0; i < a->unknowns.count; i++)
        TRY(blame("--var", add_unknown(p, a->unknowns.items[i], &offset)));
    TRY(check_room_for_blas());
    *began = clock_seconds();
    const ro_status status = compile(p);
    if (status != RO_BAD_ARGUMENT || !strstr(ro_last_error(), "a sparse matrix"))
        return status;
    TRY(data_make_dense(&p->data)); /* the formula does more with it than multiply */
    return compile(p);
}

/* ---- The point */

/* What [NAME[.PART]=]FILE names. A lone unknown needs no name. */
typedef struct {
    const unknown *unknown;
    ro_layout layout;
    char name[NAME_SIZE];
} target;

static ro_status find_target(const program *p, const char *text, target *t)
{
    const char *file = file_of(text);
    if (file == text && p->unknown_count == 1)
        memcpy(t->name, p->unknowns->name, sizeof t->name);
    else
        TRY(split_name(text, t->name, &file));
    char *part = t->name;
    t->unknown = find_unknown(p, text_cut(&part, "."));
    return t->unknown ? unknown_layout(t->unknown, part, &t->layout)
                      : FAIL(RO_BAD_OPTION, "no --var is named %s", t->name);
}

static ro_status make_start(program *p)
{
    arguments *a = &p->arguments;
    const read_request request = request_for(a, "=");
    target t;
    for (size_t i = 0; i < a->outputs.count; i++)
        TRY(blame("--out", find_target(p, a->outputs.items[i], &t)));
    TRY(resize_numbers(&p->start, ro_point_size(ro_problem_manifold(p->problem))));
    TRY(ro_problem_start(p->problem, a->job.plan.seed, p->start));
    for (size_t i = 0; i < a->starts.count; i++) {
        TRY(blame("--start", find_target(p, a->starts.items[i], &t)));
        TRY(unknown_read(t.unknown, &t.layout, file_of(a->starts.items[i]), &request, p->start));
    }
    for (size_t i = 0; i < p->unknown_count; i++)
        TRY(blame("--start", unknown_settle(&p->unknowns[i], p->start)));
    a->job.plan.start = p->start;
    return RO_OK;
}

/* The derivatives are exact, so a slope that is off shows a kink, or a retraction of first order.
 */
static ro_status check_derivatives(const program *p)
{
    for (int order = 1; order <= (p->arguments.least_squares ? 1 : 2); order++) {
        const char *what = order == 1 ? "gradient" : "hessian";
        char options[2 * PATH_MAX] = "";
        ro_check_report report = {0};
        if (is_first_rank())
            snprintf(options, sizeof options, "plot=\"%s-%s.gp\"", p->arguments.check, what);
        TRY(ranks_meet());
        const ro_status status = (order == 1 ? ro_check_gradient : ro_check_hessian)(
            p->problem, p->start, options, &report);
        if (status != RO_OK && status != RO_BAD_ARGUMENT && status != RO_UNSUPPORTED)
            return blame("--check", status);
        if (status != RO_OK)
            note("the check of the %s: %s", what, ro_last_error());
        else if (is_first_rank())
            printf("# the %s passes: its error falls with the slope %.2f, and %g is due\n", what,
                   report.slope, report.expected);
    }
    return RO_OK;
}

/* To a file, or else to the standard output. */
static ro_status put(const program *p, const target *t, const char *path)
{
    array a;
    TRY(unknown_extract(t->unknown, &t->layout, p->runs.best, &a));
    const ro_status status = path ? array_save(path, t->name, &a, NULL) : RO_OK;
    if (!path) {
        printf("# %s%s%s\n", t->unknown->name, t->layout.name ? "." : "",
               t->layout.name ? t->layout.name : "");
        print_array(stdout, ' ', &a, NULL);
    }
    array_free(&a);
    return status;
}

static ro_status report(const program *p)
{
    const arguments *a = &p->arguments;
    for (size_t i = 0; i < a->outputs.count; i++) {
        target t;
        TRY(find_target(p, a->outputs.items[i], &t));
        TRY(put(p, &t, file_of(a->outputs.items[i])));
    }
    print_runs(&p->runs);
    if (a->maximize)
        printf("# the greatest value found is %.15g\n", -p->runs.least_cost);
    for (const unknown *u = p->unknowns; !a->outputs.count && u < p->unknowns + p->unknown_count;
         u++) {
        ro_layout layouts[RO_MOST_LAYOUTS];
        const size_t count = ro_manifold_layouts(unknown_manifold(u), layouts);
        for (size_t k = count > 1; k < count; k++)
            TRY(put(p, &(target){u, layouts[k], ""}, NULL));
    }
    char title[128];
    snprintf(title, sizeof title, "%.*s", (int)strcspn(p->text, "\n"), p->text);
    TRY(a->job.plot ? plot_runs(&p->runs, title, a->job.plot) : RO_OK);
    return runs_verdict(&p->runs);
}

static ro_status run_program(program *p, int argc, char **argv)
{
    const job *j = &p->arguments.job;
    double began = 0;
    TRY(parse_arguments(&p->arguments, argc, argv));
    TRY(make_problem(p, &began));
    TRY(make_start(p));
    TRY(p->arguments.check ? check_derivatives(p) : RO_OK);
    TRY(run_plan(&j->plan, p->problem, began, j->plot, &p->runs));
    return is_first_rank() ? report(p) : RO_OK;
}

int main(int argc, char **argv)
{
    static program p;
    const int code = ranks_exit(run_program(&p, argc, argv));
    runs_free(&p.runs);
    free(p.start);
    ro_problem_destroy(p.problem);
    ro_formula_destroy(p.formula);
    while (p.unknown_count)
        unknown_free(&p.unknowns[--p.unknown_count]);
    data_free(&p.data);
    return code;
}

#include "compare/plan.h"

#include "cli/text.h"
#include "compare/ranks.h"
#include "io/output.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_KEYS = 128 };

typedef union {
    double real;
    uint64_t count;
    char text[RO_TEXT_SIZE];
} option_value;

typedef struct {
    plan *plan;
    const ro_option *problem_table;
    const char *input;
} planner;

static const ro_option *find_option(const ro_option *table, const char *key)
{
    for (; table && table->name; table++)
        if (strcmp(table->name, key) == 0)
            return table;
    return NULL;
}

static const ro_option *solver_option(const char *solver, const char *key)
{
    const ro_option *own = find_option(ro_solver_options(solver), key);
    return own ? own : find_option(ro_shared_options(), key);
}

/* Has the library parse `pair`, or with NULL the default. */
static ro_status parse_value(const ro_option *option, const char *pair, option_value *value)
{
    ro_option table[2] = {*option};
    table[0].offset = 0;
    return ro_options_parse(table, pair, value);
}

static ro_status append(char options[OPTIONS_SIZE], const char *text)
{
    const size_t used = strlen(options);
    if (used + strlen(text) >= OPTIONS_SIZE)
        return FAIL(RO_BAD_OPTION, "the settings are over %d bytes long", OPTIONS_SIZE);
    memcpy(options + used, text, strlen(text) + 1);
    return RO_OK;
}

/* ` key="value"`, so that a value stays one value. */
static ro_status quote_pair(const char *key, const char *value, char pair[OPTIONS_SIZE])
{
    snprintf(pair, OPTIONS_SIZE, " %.100s=\"", key);
    for (; *value; value++)
        TRY(append(pair, *value == '"' ? "\"\"" : (char[]){*value, '\0'}));
    return append(pair, "\"");
}

static void add_keys(ro_option all[MOST_KEYS + 1], size_t *count, const ro_option *table)
{
    for (; table && table->name && *count < MOST_KEYS; table++)
        if (!find_option(all, table->name)) {
            all[*count] = *table;
            all[(*count)++].offset = 0;
        }
}

/* The library's parser names the nearest key. */
static ro_status refuse_key(const planner *p, const char *key, const char *pair)
{
    ro_option all[MOST_KEYS + 1] = {0};
    size_t count = 0;
    add_keys(all, &count, p->problem_table);
    add_keys(all, &count, ro_shared_options());
    for (size_t i = 0; ro_solver_list(i); i++) {
        if (find_option(ro_solver_options(ro_solver_list(i)), key))
            return FAIL(RO_BAD_OPTION, "%s is for other solvers, such as %s", key,
                        ro_solver_list(i));
        add_keys(all, &count, ro_solver_options(ro_solver_list(i)));
    }
    if (strcmp(key, "solver") == 0)
        return FAIL(RO_BAD_OPTION, "the solver is chosen with --solver");
    option_value value;
    ro_options_parse(all, pair, &value);
    return RO_BAD_OPTION;
}

/* `only` is a solver's name, or NULL for all. */
static ro_status give_to_solvers(const planner *p, const char *only, const char *key,
                                 const char *pair)
{
    size_t named = 0, takers = 0;
    for (planned_solver *s = p->plan->solvers; s < p->plan->solvers + p->plan->count; s++) {
        const ro_option *option = solver_option(s->name, key);
        if (only && strcmp(only, s->name) != 0)
            continue;
        named++;
        if (!option)
            continue;
        option_value value;
        TRY(parse_value(option, pair, &value));
        TRY(append(s->options, pair));
        if (strcmp(key, "tol") == 0)
            s->tolerance = value.real;
        if (strcmp(key, "seed") == 0 && !only)
            p->plan->seed = value.count;
        if (++takers > 1 && strcmp(key, "trace") == 0)
            return FAIL(RO_BAD_OPTION, "each solver needs a trace of its own: %s.trace=FILE",
                        s->name);
    }
    if (!named)
        return FAIL(RO_BAD_OPTION, "%s is not among the solvers of --solver", only);
    return takers ? RO_OK : refuse_key(p, key, pair);
}

static ro_status apply_pair(const planner *p, char *key, const char *text)
{
    const char *only = strchr(key, '.') ? text_cut(&key, ".") : NULL;
    char pair[OPTIONS_SIZE];
    TRY(quote_pair(key, text, pair));
    const ro_option *option = find_option(p->problem_table, key);
    if (!option) {
        TRY(give_to_solvers(p, only, key, pair));
        if (strcmp(key, "trace") != 0 || !*text || !is_first_rank())
            return RO_OK;
        TRY(output_check_distinct(text, p->input));
        return output_check(text);
    }
    if (only)
        return FAIL(RO_BAD_OPTION, "%s belongs to the problem, which the solvers share", key);
    option_value value;
    TRY(parse_value(option, pair, &value));
    p->plan->random_start &= strcmp(key, "start") != 0;
    return append(p->plan->problem_options, pair);
}

/* One --set may hold several pairs, apart by blanks or commas. A trace's name takes the rest. */
static ro_status apply_setting(const planner *p, const char *setting)
{
    char copy[OPTIONS_SIZE] = "";
    TRY(append(copy, setting));
    for (char *rest = copy; rest && *(rest += strspn(rest, ", "));) {
        char *key = text_cut(&rest, "=");
        if (!rest || strpbrk(key, " \t\""))
            return FAIL(RO_BAD_OPTION, "'%s' is not of the form key=value", setting);
        const char *next = strchr(rest, '=');
        const bool last = !next || strstr(key, "trace");
        TRY(apply_pair(p, key, text_cut(&rest, last ? "" : ", ")));
    }
    return RO_OK;
}

static ro_status add_solver(plan *p, const char *name, size_t length)
{
    char known[OPTIONS_SIZE] = "";
    if (p->count == MAX_SOLVERS)
        return FAIL(RO_BAD_OPTION, "there are more than %d solvers", MAX_SOLVERS);
    for (size_t i = 0; ro_solver_list(i); i++) {
        const char *candidate = ro_solver_list(i);
        if (strlen(candidate) == length && strncasecmp(candidate, name, length) == 0) {
            p->solvers[p->count++].name = candidate;
            return RO_OK;
        }
        TRY(append(known, i ? ", " : ""));
        TRY(append(known, candidate));
    }
    return FAIL(RO_BAD_OPTION, "there is no solver '%.*s', only %s", (int)length, name, known);
}

ro_status add_problem_option(plan *p, const char *pair)
{
    TRY(append(p->problem_options, " "));
    return append(p->problem_options, pair);
}

ro_status make_plan(const char *solvers, const flag_list *settings, const ro_option *problem_table,
                    const char *input, bool plotted, plan *p)
{
    memset(p, 0, sizeof *p);
    do {
        const size_t length = strcspn(solvers, ", ");
        TRY(blame("--solver", add_solver(p, solvers, length)));
        solvers += length + strspn(solvers + length, ", ");
    } while (*solvers);

    option_value seed;
    TRY(parse_value(find_option(ro_shared_options(), "seed"), NULL, &seed));
    p->seed = seed.count;
    p->random_start = (plotted || p->count > 1) && find_option(problem_table, "start");
    for (size_t i = 0; i < settings->count; i++)
        TRY(blame("--set", apply_setting(&(planner){p, problem_table, input}, settings->items[i])));
    return p->random_start ? add_problem_option(p, "start=random") : RO_OK;
}

/* The first solver whose option of this name says the same. */
static const char *first_with(const ro_option *option)
{
    for (size_t i = 0; ro_solver_list(i); i++) {
        const ro_option *other = find_option(ro_solver_options(ro_solver_list(i)), option->name);
        if (other && strcmp(other->help, option->help) == 0)
            return ro_solver_list(i);
    }
    return "";
}

static void print_solver_keys(const char *solver)
{
    const ro_option *option = ro_solver_options(solver);
    if (option->name)
        printf("\nKeys of %s:\n", solver);
    for (; option->name; option++) {
        ro_option row[2] = {*option};
        char reference[64];
        snprintf(reference, sizeof reference, "as for %s", first_with(option));
        if (strcmp(first_with(option), solver) != 0)
            row[0] = (ro_option){option->name, .initial = option->initial, .help = reference};
        print_option_help(row);
    }
}

void print_plan_help(const ro_option *problem_table)
{
    puts("\nSolvers:");
    for (size_t i = 0; ro_solver_list(i); i++)
        print_help_row(ro_solver_list(i), ro_solver_summary(ro_solver_list(i)));
    if (problem_table->name)
        puts("\nKeys of the problem:");
    print_option_help(problem_table);
    puts("\nKeys of every solver:");
    print_option_help(ro_shared_options());
    for (size_t i = 0; ro_solver_list(i); i++)
        print_solver_keys(ro_solver_list(i));
}

/* Prints docs/options.md from the tables. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>
#include <string.h>

static void print_values(const ro_option *o)
{
    if (o->type == RO_OPTION_TEXT)
        printf("text");
    else if (o->type == RO_OPTION_CHOICE)
        for (const char *c = o->choices; *c; c++)
            printf(*c == '|' ? ", " : "%c", *c);
    else if (isinf(o->min))
        printf("any number");
    else
        printf(isinf(o->max) ? "%sfrom %g" : "%s%g to %g",
               o->type == RO_OPTION_COUNT ? "whole, " : "", o->min, o->max);
}

static const char mark[] = "; by default ";

/* The rule for an automatic default ends the help, and goes in the default's column. */
static const char *default_of(const ro_option *o)
{
    const char *rule = strcmp(o->initial, "auto") == 0 ? strstr(o->help, mark) : NULL;
    return rule ? rule + strlen(mark) : *o->initial ? o->initial : "none";
}

static size_t meaning_length(const ro_option *o)
{
    const char *rule = strstr(o->help, mark);
    return rule && default_of(o) == rule + strlen(mark) ? (size_t)(rule - o->help)
                                                        : strlen(o->help);
}

static void print_rest(const ro_option *o)
{
    printf(" | ");
    print_values(o);
    printf(" | %.*s |\n", (int)meaning_length(o), o->help);
}

static void print_table(const ro_option *o)
{
    puts(o->name ? "| Option | Default | Values | Meaning |\n| --- | --- | --- | --- |"
                 : "No options of its own.");
    for (; o->name; o++) {
        printf("| `%s` | %s", o->name, default_of(o));
        print_rest(o);
    }
}

static const ro_option *twin_in(const char *solver, const ro_option *o)
{
    for (const ro_option *other = ro_solver_options(solver); other->name; other++)
        if (!strcmp(o->name, other->name) && o->min == other->min && o->max == other->max &&
            meaning_length(o) == meaning_length(other) &&
            !strncmp(o->help, other->help, meaning_length(o)))
            return other;
    return NULL;
}

/* An option that several solvers share stands once, at the first of them. */
static void print_solvers_option(size_t solver, const ro_option *o)
{
    for (size_t i = 0; i < solver; i++)
        if (twin_in(ro_solver_list(i), o))
            return;
    printf("| `%s` | ", o->name);
    for (size_t i = solver; ro_solver_list(i); i++)
        if (twin_in(ro_solver_list(i), o))
            printf("%s`%s`", i > solver ? ", " : "", ro_solver_list(i));
    printf(" | %s", default_of(o));
    for (size_t i = solver + 1; ro_solver_list(i); i++) {
        const ro_option *twin = twin_in(ro_solver_list(i), o);
        if (twin && strcmp(default_of(twin), default_of(o)) != 0)
            printf("; %s for `%s`", default_of(twin), ro_solver_list(i));
    }
    print_rest(o);
}

static void print_solvers(void)
{
    puts("\n## Each solver\n\n`auto` takes the options of the solver that it picks.\n\n"
         "| Solver | Method |\n| --- | --- |");
    for (size_t i = 0; ro_solver_list(i); i++)
        printf("| `%s` | %s |\n", ro_solver_list(i), ro_solver_summary(ro_solver_list(i)));
    puts("\n| Option | Solvers | Default | Values | Meaning |\n| --- | --- | --- | --- | --- |");
    for (size_t i = 0; ro_solver_list(i); i++)
        for (const ro_option *o = ro_solver_options(ro_solver_list(i)); o->name; o++)
            print_solvers_option(i, o);
}

int main(void)
{
    const struct {
        const char *title;
        const ro_option *table;
    } others[] = {{"The mean and the median", ro_mean_options()},
                  {"PCA", ro_pca_options()},
                  {"Covariances of time series", ro_covariance_options()},
                  {"Stiefel manifolds", ro_stiefel_options()},
                  {"Rotations, rigid motions and the unitary group", ro_group_options()},
                  {"Positive definite matrices", ro_spd_options()},
                  {"Hyperbolic space", ro_hyperbolic_options()},
                  {"A formula's problem", ro_formula_options()},
                  {"The checkers", ro_check_options()},
                  {"The conformance suite", ro_conformance_options()}};
    puts("# Options\n\n"
         "Options are text, `\"key=value key=value\"`, or NULL for the defaults. A value with "
         "blanks\n"
         "goes in double quotes, and a later pair overrides an earlier one. The mean and PCA take\n"
         "their own options, `solver=NAME`, and that solver's. `make options-page` writes this "
         "page\n"
         "from the library's tables.\n\n## Every solver\n");
    print_table(ro_shared_options());
    print_solvers();
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        printf("\n## %s\n\n", others[i].title);
        print_table(others[i].table);
    }
    return 0;
}

/* Prints docs/options.md from the tables. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>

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

static void print_table(const ro_option *o)
{
    puts(o->name ? "| Option | Default | Values | Meaning |\n| --- | --- | --- | --- |"
                 : "No options of its own.");
    for (; o->name; o++) {
        printf("| `%s` | %s | ", o->name, *o->initial ? o->initial : "none");
        print_values(o);
        printf(" | %s |\n", o->help);
    }
}

int main(void)
{
    const struct {
        const char *title;
        const ro_option *table;
    } others[] = {{"The mean and the median", ro_mean_options()},
                  {"PCA", ro_pca_options()},
                  {"Stiefel manifolds", ro_stiefel_options()},
                  {"Rotations, rigid motions and the unitary group", ro_group_options()},
                  {"Positive definite matrices", ro_spd_options()},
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
    for (size_t i = 0; ro_solver_list(i); i++) {
        const char *name = ro_solver_list(i);
        printf("\n### `%s`: %s\n\n", name, ro_solver_summary(name));
        print_table(ro_solver_options(name));
    }
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        printf("\n## %s\n\n", others[i].title);
        print_table(others[i].table);
    }
    return 0;
}

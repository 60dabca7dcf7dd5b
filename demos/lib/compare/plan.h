/* From --solver and --set to the options of a problem and of each solver. */
#ifndef DEMOS_COMPARE_PLAN_H
#define DEMOS_COMPARE_PLAN_H

#include "cli/flags.h"

enum { MAX_SOLVERS = 16, OPTIONS_SIZE = 2 * RO_TEXT_SIZE };

typedef struct {
    const char *name;
    char options[OPTIONS_SIZE];
    double tolerance; /* the `tol` that was set, or 0 */
} planned_solver;

typedef struct {
    size_t count;
    planned_solver solvers[MAX_SOLVERS];
    char problem_options[OPTIONS_SIZE];
    uint64_t seed;       /* of the start */
    bool random_start;   /* chosen here, for a comparison or a plot */
    const double *start; /* unless NULL, in place of the problem's */
} plan;

/* `solvers` is "sgd,nag". A setting "key=value" goes to the problem if its table has the key, or
 * else to every solver that takes it; "nag.key=value" goes to that solver. All are checked now.
 * No trace may replace `input`. */
ro_status make_plan(const char *solvers, const flag_list *settings, const ro_option *problem_table,
                    const char *input, bool plotted, plan *p);

/* For a flag that stands for a key of the problem. */
ro_status add_problem_option(plan *p, const char *pair);

/* The sections of --help on the solvers and on the keys of --set. */
void print_plan_help(const ro_option *problem_table);

#endif

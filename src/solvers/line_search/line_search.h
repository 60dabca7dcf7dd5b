/* Line searches on phi(t) = f(R_now(t d)). They end, back away from points outside the domain,
 * and go on by slopes where rounding hides the change in cost. */
#ifndef RO_SOLVERS_LINE_SEARCH_LINE_SEARCH_H
#define RO_SOLVERS_LINE_SEARCH_LINE_SEARCH_H

#include "solvers/driver/method.h"

enum { RO_WOLFE, RO_ARMIJO };

/* The first member of the state of a method that offers both searches. */
typedef struct {
    int search;
    double flatness;
} ro_line_options;

/* clang-format off */
#define RO_LINE_OPTIONS(kind, share)                                                               \
    {"line_search", RO_OPTION_CHOICE, offsetof(ro_line_options, search), kind,                     \
     .choices = "wolfe|armijo", .help = "the strong Wolfe conditions, or backtracking"},           \
    {"flatness", RO_OPTION_REAL, offsetof(ro_line_options, flatness), "auto", 1e-3, 0.99,           \
     .help = "the share of the slope that a Wolfe search may leave; by default " share}
/* clang-format on */

struct ro_line {
    bool in_place;   /* tangent vectors are not transported, and `carried` is not set */
    double t;        /* in: the first to try; out: the one taken, or 0 if none lowers the cost */
    ro_iterate end;  /* out: R_now(t d), evaluated */
    double *carried; /* out: d, transported there */
    double slope;    /* out: phi'(t) */
    double change;   /* out: phi(t) - phi(0) */

    ro_iterate trial;
    double *trial_carried;

    /* For a user's search. */
    ro_solver *solver;
    const double *direction;
    double first_slope;
};

/* Refuses `flatness` beside a search that would ignore it. For ro_method. */
ro_status ro_line_check(const ro_problem *p, const void *state);

static inline void ro_line_default_flatness(ro_line_options *options, double flatness)
{
    options->flatness = isnan(options->flatness) ? flatness : options->flatness;
}

ro_line ro_line_allocate(ro_solver *s);

/* d = -P grad at s->now, for the problem's preconditioner P, and the slope along it. */
ro_status ro_line_downhill(ro_solver *s, double *d, double *slope);

/* A first t along d for a method that has no earlier step to go by. `slope` is phi'(0) < 0. */
double ro_line_first_guess(ro_solver *s, const double *d, double slope);

/* The strong Wolfe conditions: a sufficient decrease, and |phi'(t)| <= flatness |phi'(0)|. */
ro_status ro_line_wolfe(ro_solver *s, ro_line *line, const double *d, double slope,
                        double flatness);

/* Backtracks until phi(t) - phi(0) is a sufficient decrease, plus at most `allowance`. */
ro_status ro_line_armijo(ro_solver *s, ro_line *line, const double *d, double slope,
                         double allowance);

/* The search that the options name. A slope that is not negative gives t = 0. */
ro_status ro_line_search(ro_solver *s, ro_line *line, const double *d, double slope,
                         const ro_line_options *options);

/* Where the last search, which began at `slope`, would have met a flat phi, by the secant. At most
 * 16 times the t that it took. */
double ro_line_secant(const ro_line *line, double slope);

/* Barzilai and Borwein's steps: with the last step s and the change y of the gradient, the long
 * one is <s, s> / <s, y> and the short one <s, y> / <y, y>. */
enum { RO_SHORT_STEPS = 5 };

typedef struct {
    double last[RO_SHORT_STEPS];
    size_t count;
} ro_short_steps;

/* The long step; or, where the short one is much shorter, the least of the last few of those
 * (Frassoldati, Zanni and Zanghirati, 2008). */
double ro_secant_step(ro_short_steps *steps, double long_step, double short_step);

#endif

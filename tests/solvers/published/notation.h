/* The notation in which the tests of this folder transcribe the published methods: vectors as
 * values, on one current manifold, with one cost
 *
 *     f(x) = mean r_i(x)^2 / 2,    r_i(x) = a_i.x + sin(b_i.x) / 4 - c_i.
 *
 * A solver is then held to the transcription by its iterates, and by what its callback saw. */
#ifndef TESTS_SOLVERS_PUBLISHED_NOTATION_H
#define TESTS_SOLVERS_PUBLISHED_NOTATION_H

#include "support/checks.h"

enum { ENTRIES = 9, TERMS = 16 };

typedef struct {
    double e[ENTRIES];
} vec;

/* The sphere in R^9, and the SPD matrices of order 3. */
typedef enum { SPHERE, SPD, SPACES } space;

/* Sets the three below for a space; or, for SPACES, frees them and returns false. */
bool enter_space(space which);
extern ro_manifold *manifold;
extern ro_problem *problem; /* with its Hessian */
extern vec start;

vec plus(vec u, vec v);
vec minus(vec u, vec v);
vec times(double t, vec u);

double inner(vec x, vec u, vec v);
double norm(vec x, vec u);
vec project(vec x, vec z);
vec retract(vec x, vec u);
vec inverse_retract(vec x, vec y);
vec difference(vec x, vec y); /* "y - x" at x */
vec exponential(vec x, vec u);
vec logarithm(vec x, vec y);
vec transport(vec x, vec y, vec u);

typedef struct {
    size_t count, terms[TERMS];
} batch;

double residual(size_t i, vec x);
vec residual_gradient(size_t i, vec x); /* Euclidean */
double cost_at(vec x);
vec grad(vec x);
vec grad_of(batch terms, vec x);
vec hess(vec x, vec u);
vec gauss_newton(vec x, vec u);

/* Makes `problem` the sum of squares TERMS f, given by its residuals. */
void use_residuals(void);

/* A solver at `start`, which replaces the last one; and its next iterate. */
ro_solver *begin(const char *name, const char *options);
vec iterate(void);

/* What the callback has seen since begin(): each minibatch in turn, each point at which all terms
 * were wanted in turn, and whether x was one of those. */
batch next_batch(void);
vec next_visit(void);
bool visited(vec x);

#define assert_near(got, want, tolerance, label)                                                   \
    do {                                                                                           \
        const double error_ = relative_error(                                                      \
            ENTRIES, (vec[]) { got } -> e, (vec[]) { want } -> e);                                 \
        cr_assert_leq(error_, tolerance, "%s on %s: %s is off by %.2g", label,                     \
                      ro_manifold_name(manifold), #got, error_);                                   \
    } while (0)

#endif

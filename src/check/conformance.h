/* One trial of the conformance suite, and the words in which its laws are written. Each word
 * returns a new point or vector, which lasts until the law returns. A failure is noted in the
 * trial and gives a harmless value, so that a law reads as a formula. */
#ifndef RO_CHECK_CONFORMANCE_H
#define RO_CHECK_CONFORMANCE_H

#include "geometry/manifold.h"

typedef struct {
    const ro_manifold *m;
    ro_workspace *w;     /* with only the scratch that the manifold declares */
    ro_workspace *store; /* for the points and vectors */
    ro_point x;
    const double *u, *v; /* random, of length 1 */
    double scale;        /* of x */
    double step;         /* a length of step that stays well inside the manifold */
    ro_status status;    /* of the first failure */
    char message[RO_MESSAGE_SIZE];
} ro_trial;

typedef ro_status ro_step_fn(const ro_point *, const double *, ro_point *, ro_workspace *);
typedef ro_status ro_aim_fn(const ro_point *, const ro_point *, double *, ro_workspace *);
typedef ro_status ro_carry_fn(const ro_point *, const ro_point *, const double *, double *,
                              ro_workspace *);

/* Returns whether `status` is RO_OK. */
bool ro_trial_note(ro_trial *t, ro_status status);

/* The doubles in the longest kind of array. */
size_t ro_trial_longest(const ro_manifold *m);

/* Zeros, and standard normal numbers, enough for any kind of array. */
double *ro_trial_zeros(ro_trial *t);
double *ro_trial_noise(ro_trial *t);

/* a u + b v */
double *ro_trial_mix(ro_trial *t, double a, const double *u, double b, const double *v);

/* The end of the step s u from x. */
ro_point ro_trial_move(ro_trial *t, ro_step_fn *step, const ro_point *x, double s, const double *u);

double *ro_trial_aim(ro_trial *t, ro_aim_fn *aim, const ro_point *x, const ro_point *y);
double *ro_trial_carry(ro_trial *t, ro_carry_fn *carry, const ro_point *x, const ro_point *y,
                       const double *u);
double *ro_trial_project(ro_trial *t, const ro_point *x, const double *z);
double *ro_trial_gradient(ro_trial *t, const double *egrad);

/* The length at x of a u - v. */
double ro_trial_gap(ro_trial *t, const ro_point *x, double a, const double *u, const double *v);

/* |a - b| / size over the entries of two arrays, which shows what the metric may not see. */
double ro_trial_mismatch(ro_trial *t, size_t count, const double *a, const double *b, double size);

/* The share of u that is not tangent at x; 0 if that cannot be told. */
double ro_trial_normal_part(ro_trial *t, const ro_point *x, const double *u);

/* The larger, or NaN if either is. */
double ro_worse(double a, double b);

/* A law needs capabilities, and may need points, tangents and gradients to be arrays of one size.
 */
enum { RO_SAME_SIZES = 1 << 16 };

typedef struct {
    const char *operation, *statement;
    double (*error)(ro_trial *t);
    double tolerance;
    unsigned needs;
} ro_law_rule;

/* The laws that are exact but for rounding, those that take finite differences, and those
 * of the descriptive and batched entries. A rule with
 * no operation ends a table. */
extern const ro_law_rule ro_algebraic_laws[], ro_differential_laws[], ro_structural_laws[];

/* How many vectors the structural laws store, beyond what any law does. */
size_t ro_structural_vectors(const ro_manifold *m);

#endif

/* Formulas over a standard set of unknowns and data, which generate.py also has.
 *
 *     unknown:  X n x p    Y N x p    Q N x p x p    x n    and complex  z n    W n x p
 *     real:     A N x n    B n x n    b N    w p     definite  S n x n    C N x p x p
 *     complex:  Z N x n    H n x n    sparse  F, and the symmetric G, N x N
 *     indices:  i, j (N below N)    k (N below p)    m (3 below n)    and the numbers n and p */
#ifndef TESTS_FORMULA_SUPPORT_H
#define TESTS_FORMULA_SUPPORT_H

#include "support/checks.h"

#include <riemopt/formula.h>

typedef struct {
    size_t big, n, p;
} sizes;

typedef struct {
    ro_formula *formula;
    ro_manifold *manifolds[12];
    size_t manifold_count;
    double *x; /* a point */
    ro_problem *problem;
} setting;

/* Sets the unknowns that the text has, and all data, but makes no problem. */
setting setting_of(const char *text, sizes s);
void setting_free(setting *s);

/* The larger relative error of the gradient and of a Hessian product, by differences along one
 * direction. The problem is on a flat space. */
double derivative_error(const ro_problem *p, const double *x);

#endif

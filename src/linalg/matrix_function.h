/* Functions of a Hermitian matrix X = V^H diag(x) V, and their derivatives (Daleckii and Krein):
 *
 *     f(X) = V^H diag(f(x)) V,    Df(X)[G] = V^H (F o V G V^H) V,
 *
 * where F_ij is the slope of f between x_i and x_j. The derivative is its own adjoint. */
#ifndef RO_LINALG_MATRIX_FUNCTION_H
#define RO_LINALG_MATRIX_FUNCTION_H

#include "linalg/matrix.h"

typedef struct {
    double (*value)(double x, double power);
    double (*slope)(double low, double high, double power); /* free of cancellation */
    double power;
    double least;  /* f(max(x, least)) is taken; -infinity for none */
    bool definite; /* the matrix must be */
} ro_scalar_function;

ro_scalar_function ro_scalar_logarithm(void);
ro_scalar_function ro_scalar_exponential(void);
ro_scalar_function ro_scalar_power(double power);
ro_scalar_function ro_scalar_rectifier(double least);

/* (f(a) - f(b)) / (a - b), or f'(a) where they meet. */
double ro_scalar_slope(const ro_scalar_function *f, double a, double b);

/* An eigensolver errs by eps times the largest value. Up to this condition number that loses under
 * four digits of the least. */
#define RO_EIGENSOLVER_CONDITION 1e4

/* V and the values, of the Hermitian part of X. If it is to be `definite`, the small values are
 * accurate too. They rise, or fall if they are beyond that condition number. False if it is not, or
 * if they overflow. */
bool ro_mat_spectrum(ro_mat X, bool definite, ro_mat V, double *values, ro_arena *a);

/* out = f(X), and out = Df(X)[sym(G)]. `out` may be G. */
void ro_mat_function(const ro_scalar_function *f, ro_mat V, const double *values, ro_mat out,
                     ro_arena *a);
void ro_mat_function_derivative(const ro_scalar_function *f, ro_mat V, const double *values,
                                ro_mat G, ro_mat out, ro_arena *a);

/* out = V^H (K o V A V^H) V for a Hermitian A, where K_ij = K_ji = weight(context, i, j) for
 * i >= j. `out` may be A. */
typedef double ro_weight_fn(const void *context, size_t i, size_t j);
void ro_mat_weigh(ro_mat V, ro_weight_fn *weight, const void *context, ro_mat A, ro_mat out,
                  ro_arena *a);

#endif

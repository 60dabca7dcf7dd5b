/* Zero-copy adapters between riemopt's arrays and GSL's matrices and vectors. Link with -lgsl. */
#ifndef RIEMOPT_GSL_H
#define RIEMOPT_GSL_H

#include <gsl/gsl_matrix.h>
#include <riemopt.h>

RO_BEGIN_API

/* The data of a matrix or vector as a point of m. NULL, with the cause in ro_last_error(), if it
 * has another size or has gaps, as a submatrix does. The library refuses NULL for a point, so this
 * may stand in a call: ro_solve(p, "cg", NULL, ro_gsl_matrix(m, x), NULL). */
double *ro_gsl_matrix(const ro_manifold *m, gsl_matrix *matrix);
const double *ro_gsl_const_matrix(const ro_manifold *m, const gsl_matrix *matrix);
double *ro_gsl_vector(const ro_manifold *m, gsl_vector *vector);
const double *ro_gsl_const_vector(const ro_manifold *m, const gsl_vector *vector);

/* The other way, as inside a callback: an array as a rows x cols matrix. */
gsl_matrix ro_gsl_view(const double *array, size_t rows, size_t cols);

RO_END_API

#endif

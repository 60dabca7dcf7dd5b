/* Power series of square matrices, the exponential, and the logarithm of a unitary matrix. No
 * output may be an input, and a call takes at most RO_SERIES_SQUARES matrices of scratch beyond
 * ro_mat_scratch. */
#ifndef RO_LINALG_EXPONENTIAL_H
#define RO_LINALG_EXPONENTIAL_H

#include "linalg/matrix.h"

enum { RO_SERIES_SQUARES = 10 };

/* A series with c_0 = 1, as the ratio c_k / c_(k-1). Its size must not grow beyond 1. */
typedef double ro_series(double k);

/* t / (sin t cos t), as a series in sin^2 t. */
double ro_arc_series(double k);

/* out = the sum of c_k A^k, by a few products. False, at no cost, if A is so
 * large that the series would be long or would cancel. */
bool ro_mat_series(ro_mat A, ro_series *ratio, ro_mat out, ro_arena *a);

/* out = exp(t A). False if it is not finite. */
bool ro_mat_expm(double t, ro_mat A, ro_mat out, ro_arena *a);

typedef enum {
    RO_LOG_UNIQUE,
    RO_LOG_HALF_TURN, /* -1 is an eigenvalue; only the norm of the output is meaningful */
    RO_LOG_NONE       /* a real matrix with determinant -1 */
} ro_log_kind;

/* out = the skew logarithm of least norm. */
ro_log_kind ro_mat_unitary_log(ro_mat Q, ro_mat out, ro_arena *a);

#endif

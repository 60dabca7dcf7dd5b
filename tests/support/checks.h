/* Assertions, and seeded matrices with known spectra, for the library's tests. */
#ifndef TESTS_SUPPORT_CHECKS_H
#define TESTS_SUPPORT_CHECKS_H

#include <criterion/criterion.h>
#include <math.h>
#include <riemopt.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

#define assert_ok(call) cr_assert_eq(call, RO_OK, "%s: %s", #call, ro_last_error())

/* The call fails with this status, and its message has these words. */
#define assert_refused(call, status, words)                                                        \
    do {                                                                                           \
        cr_assert_eq(call, status, "%s: %s", #call, ro_last_error());                              \
        cr_assert(strstr(ro_last_error(), words), "no \"%s\" in: %s", words, ro_last_error());     \
    } while (0)

/* Zeroed doubles that live until the test ends. */
double *doubles(size_t count);
double *copy_of(size_t count, const double *values);

/* These draw from one stream, which is the same in every run of a test. */
double *gaussians(size_t count);
double *orthogonal(size_t n);
double *with_spectrum(size_t n, const double *spectrum);

/* `count` matrices C^(1/2) expm(S) C^(1/2); the eigenvalues of S have the deviation `spread`. */
double *spd_cloud(size_t n, size_t count, double spread);

/* Samples whose variances fall from 1 by `decay` each, about a centre away from 0. */
double *samples_with_decay(size_t count, size_t n, double decay);

/* By the definition: out = A B for an m x k and a k x n matrix. */
double *plain_product(size_t m, size_t k, size_t n, const double *a, const double *b);
double *transposed(size_t rows, size_t cols, const double *a);

/* By LAPACK: rising eigenvalues, and f(A), of a symmetric matrix. */
double *lapack_eigenvalues(size_t n, const double *a);
double *lapack_function(size_t n, const double *a, double (*f)(double));

/* |got - want| / |want|, or |got| if `want` is zero. NaN gives infinity. */
double relative_error(size_t count, const double *got, const double *want);

#endif

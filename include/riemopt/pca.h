/* Principal component analysis, on the Grassmannian: the n x p basis U that minimizes the
 * reconstruction error, the mean of |a - U U^T a|^2 over the centred samples a. */
#ifndef RIEMOPT_PCA_H
#define RIEMOPT_PCA_H

#include <riemopt/cluster.h>
#include <riemopt/sparse.h>

RO_BEGIN_API

/* `samples` is count x n. The columns of `basis` (n x p) are the principal axes by falling
 * variance, each with its largest entry positive. `centre` (n) is the mean sample, and
 * `variances` (p) have the divisor count - 1. These two and `result` may be NULL.
 *
 * `options` holds those of ro_pca_options, "solver=NAME", and that solver's. `tol` bounds the
 * relative error of each variance that is not zero, however small beside the first, and the gap:
 * the reconstruction error over the least one, minus 1. Its default is 1e-6, and 1e-3 for sgd and
 * nag. With at most 256 samples or variables the default start is right to rounding. A p at or
 * above the rank of the data works. No solver runs if the start meets `tol` and no option asks
 * for one.
 *
 * RO_NOT_CONVERGED leaves the best axes in the outputs; the other statuses are ro_solve's. Here and
 * below, RO_BAD_ARGUMENT is also for a p outside 1 to n, a malformed sparse matrix, or a spread
 * outside 1e-70 to 1e70. */
ro_status ro_pca(size_t count, size_t n, const double *samples, size_t p, const char *options,
                 double *basis, double *centre, double *variances, ro_result *result);

/* The same, with the same statuses, for the rows of a sparse matrix, whose zeros are never filled
 * in. */
ro_status ro_sparse_pca(const ro_sparse *samples, size_t p, const char *options, double *basis,
                        double *centre, double *variances, ro_result *result);

/* The same from an n x n covariance: symmetric, with no negative eigenvalue. `variances` are its
 * largest eigenvalues. The statuses are the same, with RO_BAD_ARGUMENT for a matrix that is
 * plainly no covariance. */
ro_status ro_pca_of_covariance(size_t n, const double *covariance, size_t p, const char *options,
                               double *basis, double *variances, ro_result *result);

/* ro_pca as a problem, for ro_problem_start and ro_solver_create. It reads `samples` without
 * copying them, and serves one solver at a time. `options` holds those of ro_pca_options.
 *
 * Making it estimates the axes, which every solver's error is measured against. If the variances
 * span more than doubles resolve, the cost counts the dominant ones as smaller than they are. That
 * changes neither its minimizer nor its least value. RO_UNDEFINED if the variances overflow. */
ro_status ro_pca_problem_create(ro_problem **problem, size_t count, size_t n, const double *samples,
                                size_t p, const char *options);

/* ro_pca and its problem over a cluster, given this rank's samples. Every rank makes the call,
 * with the same n, p and options, and gets the answer or the same failure. */
ro_status ro_sharded_pca(const ro_cluster *c, size_t count, size_t n, const double *samples,
                         size_t p, const char *options, double *basis, double *centre,
                         double *variances, ro_result *result);
ro_status ro_sharded_pca_problem_create(ro_problem **problem, const ro_cluster *c, size_t count,
                                        size_t n, const double *samples, size_t p,
                                        const char *options);

/* The problem of sparse samples, with the statuses of the dense one. The cluster may be NULL. */
ro_status ro_sparse_pca_problem_create(ro_problem **problem, const ro_cluster *c,
                                       const ro_sparse *samples, size_t p, const char *options);

/* Turns a point x of that problem into the outputs of ro_pca. `basis` may be x.
 * RO_BAD_ARGUMENT for any other problem, and RO_NOT_ON_MANIFOLD unless x is orthonormal. */
ro_status ro_pca_axes(const ro_problem *problem, const double *x, double *basis, double *centre,
                      double *variances);

/* The reconstruction error of any samples, such as a test set, for an orthonormal `basis`, about
 * `centre`. This and the next two return only the common statuses. */
ro_status ro_pca_error(size_t count, size_t n, const double *samples, size_t p, const double *basis,
                       const double *centre, double *error);

/* scores (count x p) = (samples - centre) basis. The second also gives their reconstruction error,
 * to the rounding of their total variance, unless `error` is NULL. */
ro_status ro_pca_scores(size_t count, size_t n, const double *samples, size_t p,
                        const double *basis, const double *centre, double *scores);
ro_status ro_sparse_pca_scores(const ro_sparse *samples, size_t p, const double *basis,
                               const double *centre, double *scores, double *error);

/* The table of `start` and `method`. */
const ro_option *ro_pca_options(void);

RO_END_API

#endif

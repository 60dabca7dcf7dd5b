/* The Fréchet mean: the x that minimizes  sum w_i dist(x, a_i)^2 / (2 sum w_i). */
#ifndef RIEMOPT_MEAN_H
#define RIEMOPT_MEAN_H

#include <riemopt/cluster.h>

RO_BEGIN_API

/* The mean of `count` points, stored one after another, on any manifold with a logarithm.
 * `weights` are not negative and need not sum to 1; NULL means equal. `result` may be NULL.
 *
 * `options` holds those of ro_mean_options, "solver=NAME", and that solver's. `tol` bounds the
 * norm of the mean logarithm. By default the solve goes as far as rounding allows; sgd and nag
 * stop at 1e-3 of the spread of the points.
 *
 * On a compact manifold, points that are far apart have several local means. The solve then tries
 * up to 25 starts, which do not depend on the order of the points, and goes on from the best.
 *
 * RO_NOT_ON_MANIFOLD names a bad sample, RO_UNSUPPORTED means that m has no logarithm, and
 * RO_NOT_CONVERGED leaves the best point in `mean`. A failure of the manifold keeps its status. */
ro_status ro_frechet_mean(const ro_manifold *m, size_t count, const double *points,
                          const double *weights, const char *options, double *mean,
                          ro_result *result);

/* The x that minimizes  sum w_i dist(x, a_i), which outliers hardly move; the same as the option
 * kind=median. `tol` bounds the norm of the mean unit direction to the points, 1e-12 by default,
 * or what the coordinates resolve. Starts and statuses are as for the mean. */
ro_status ro_geometric_median(const ro_manifold *m, size_t count, const double *points,
                              const double *weights, const char *options, double *median,
                              ro_result *result);

/* Either as a problem, for ro_problem_start and ro_solver_create. It reads `points` without
 * copying them, and serves one solver at a time. `options` holds those of ro_mean_options.
 * RO_NOT_ON_MANIFOLD and RO_UNSUPPORTED as above. Within a solver, the Hessian of a mean of
 * definite matrices is right to about 1e-7; its cost and gradient keep every digit. */
ro_status ro_mean_problem_create(ro_problem **p, const ro_manifold *m, size_t count,
                                 const double *points, const double *weights, const char *options);

/* The same over a cluster, given this rank's points. Every rank makes the call, with the same
 * manifold and options, and gets the answer or the same failure. */
ro_status ro_sharded_frechet_mean(const ro_cluster *c, const ro_manifold *m, size_t count,
                                  const double *points, const double *weights, const char *options,
                                  double *mean, ro_result *result);
ro_status ro_sharded_mean_problem_create(ro_problem **p, const ro_cluster *c, const ro_manifold *m,
                                         size_t count, const double *points, const double *weights,
                                         const char *options);

/* The table of `kind` and `start`. */
const ro_option *ro_mean_options(void);

RO_END_API

#endif

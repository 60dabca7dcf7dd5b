/* For authors of manifolds: fill a static const ro_manifold_ops and call ro_manifold_create.
 *
 * The operations are those of <riemopt/point.h>. Their inputs are valid and finite, and no output
 * overlaps an input. They may run on several threads at once, each with its own workspace. */
#ifndef RIEMOPT_VTABLE_H
#define RIEMOPT_VTABLE_H

#include <riemopt/options.h>
#include <riemopt/problem.h>

RO_BEGIN_API

/* Sizes count doubles. */
typedef struct {
    size_t dimension;
    size_t point_size;
    size_t tangent_size; /* 0: as a point */
    size_t ambient_size; /* 0: as a point */
    size_t factors_size; /* what `factor` keeps beside a point */
    size_t scratch_size; /* the most that one operation takes from ro_scratch */
} ro_manifold_sizes;

/* Fused work on a cloud of points a_i with weights w_i, for the Fréchet mean. One thread calls at
 * a time; the functions may use as many as ro_workspace_threads allows. */
typedef struct {
    /* Checks the points. They and the weights, whose mean is 1, outlive the cloud. On failure a
     * *cloud that is not NULL still goes to `destroy`. */
    ro_status (*create)(void **cloud, const ro_manifold *m, size_t count, const double *points,
                        const double *weights, ro_workspace *w);
    void (*destroy)(void *cloud);
    /* x = a cheap estimate of the mean. */
    ro_status (*estimate)(void *cloud, double *x, ro_workspace *w);
    /* Over the batch: *cost = sum w_i dist(x, a_i)^2 / 2 and grad = -sum w_i Log_x(a_i). */
    ro_status (*sum)(void *cloud, const ro_batch *b, double *cost, double *grad);
    /* The Hessian of that sum over all points, applied to u. May be NULL. */
    ro_status (*hessian)(void *cloud, const ro_batch *b, const double *u, double *out);
    /* Over the batch: *cost = sum w_i d_i, for d_i = dist(x, a_i); *held = sum w_i where d_i is at
     * most `radius`; and pull = -sum w_i Log_x(a_i) / d_i over the others. If this is NULL, the
     * median takes `log` on each point. */
    ro_status (*median)(void *cloud, const ro_batch *b, double radius, double *cost, double *held,
                        double *pull);
} ro_cloud_ops;

typedef struct {
    size_t size; /* sizeof(ro_manifold_ops), so that the table can grow */
    const char *name;

    /* Required. `contains` is the full test of membership, and explains a refusal by ro_fail. */
    ro_status (*contains)(const ro_point *x, ro_workspace *w);
    ro_status (*random_point)(const ro_manifold *m, double *x, ro_workspace *w);
    double (*inner)(const ro_point *x, const double *u, const double *v, ro_workspace *w);
    void (*project)(const ro_point *x, const double *z, double *u, ro_workspace *w);
    void (*convert_gradient)(const ro_point *x, const double *egrad, double *grad, ro_workspace *w);
    ro_status (*retract)(const ro_point *x, const double *u, double *y, ro_workspace *w);

    /* Defaulted when NULL. */
    /* Runs after each write of a point, before any test of it. Default: nothing. */
    ro_status (*factor)(const ro_manifold *m, const double *x, double *factors, ro_workspace *w);
    /* The cheap test that the array functions make. Default: `contains`. */
    ro_status (*probe)(const ro_point *x, ro_workspace *w);
    /* Default: the root of `inner`. */
    double (*norm)(const ro_point *x, const double *u, ro_workspace *w);
    /* Default: 1. */
    double (*scale)(const ro_point *x, ro_workspace *w);
    /* Of any length. Default: a Gaussian ambient vector, projected. */
    void (*random_tangent)(const ro_point *x, double *u, ro_workspace *w);
    /* Default: u projected at y. Required if tangent and ambient sizes differ. */
    ro_status (*transport)(const ro_point *x, const ro_point *y, const double *u, double *v,
                           ro_workspace *w);
    /* Default: y - x projected at x. Required if point and ambient sizes differ. */
    ro_status (*difference)(const ro_point *x, const ro_point *y, double *u, ro_workspace *w);
    /* Fused steps for the stochastic solvers, whose `from` is an earlier iterate. They need agree
     * with their defaults only to first order in the distance between `from` and x.
     * Defaults: y = R_x(-t difference(x, from)), and y = R_x(u + transport(from, x, v)). */
    ro_status (*extrapolate)(const ro_point *x, const ro_point *from, double t, double *y,
                             ro_workspace *w);
    ro_status (*retract_carried)(const ro_point *x, const double *u, const ro_point *from,
                                 const double *v, double *y, ro_workspace *w);
    /* As ro_pairwise_dist, checking the points itself. With b NULL, count_b is count_a, and only
     * the entries below the diagonal are wanted. Default: `dist` on each pair. */
    ro_status (*pairwise_dist)(const ro_manifold *m, size_t count_a, const double *a,
                               size_t count_b, const double *b, double *d, ro_workspace *w);
    /* Default: `log` on each point. */
    const ro_cloud_ops *cloud;
    /* Frees what the manifold's data points to. Default: nothing. */
    void (*destroy)(void *data);

    /* Optional: each gives a capability. Leave it NULL rather than approximate it. */
    ro_status (*exp)(const ro_point *x, const double *u, double *y, ro_workspace *w);
    ro_status (*log)(const ro_point *x, const ro_point *y, double *u, ro_workspace *w);
    ro_status (*dist)(const ro_point *x, const ro_point *y, double *d, ro_workspace *w);
    ro_status (*parallel_transport)(const ro_point *x, const ro_point *y, const double *u,
                                    double *v, ro_workspace *w);
    ro_status (*inverse_retract)(const ro_point *x, const ro_point *y, double *u, ro_workspace *w);
    ro_status (*convert_hessian)(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w);
} ro_manifold_ops;

/* Copies the table and `data_size` bytes of data. On failure `destroy` is not called. */
ro_status ro_manifold_create(ro_manifold **m, const ro_manifold_ops *ops,
                             const ro_manifold_sizes *sizes, const void *data, size_t data_size);

/* The manifold's copy of the data, from the manifold or from one of its points. */
const void *ro_manifold_data(const ro_manifold *m);
const void *ro_point_data(const ro_point *x);

const double *ro_point_factors(const ro_point *x);

/* `count` doubles, valid until the operation or the callback returns. */
double *ro_scratch(ro_workspace *w, size_t count);

/* Random numbers from the workspace's stream: standard normal, and uniform on [0, 1). */
void ro_random_normal(ro_workspace *w, size_t count, double *out);
double ro_random_uniform(ro_workspace *w);

/* The number of threads that work done with this workspace may use. */
size_t ro_workspace_threads(const ro_workspace *w);

RO_END_API

#endif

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

/* Fused work on a set of points a_i with weights w_i, for the Fréchet mean. One thread calls at
 * a time; the functions may use as many as ro_workspace_threads allows. */
typedef struct {
    /* Checks the points. They and the weights, whose mean is 1, outlive *cloud. On failure a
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

/* The operations that can be done on many points at once, named after their entries below. */
typedef enum {
    RO_OP_FACTOR, /* writes x.factors */
    RO_OP_CONTAINS,
    RO_OP_PROBE,
    RO_OP_RANDOM_POINT,
    RO_OP_PROJECT_POINT,
    RO_OP_RANDOM_TANGENT,
    RO_OP_BASIS,
    RO_OP_SCALE,
    RO_OP_RESOLUTION,
    RO_OP_INNER,
    RO_OP_PROJECT,
    RO_OP_CONVERT_GRADIENT,
    RO_OP_PREPARE_HESSIAN,
    RO_OP_CONVERT_HESSIAN,
    RO_OP_APPLY_HESSIAN,
    RO_OP_RETRACT,
    RO_OP_EXP,
    RO_OP_DIFFERENCE,
    RO_OP_INVERSE_RETRACT,
    RO_OP_LOG,
    RO_OP_DIST,
    RO_OP_TRANSPORT,
    RO_OP_PARALLEL_TRANSPORT,
    RO_MOST_OPERATIONS = 32
} ro_operation;

/* Item i begins at values + i * stride. With a stride of 0 all the items share one array. */
typedef struct {
    double *values;
    size_t stride;
} ro_strided;

typedef struct {
    ro_strided values, factors;
} ro_strided_points;

/* The operands of `count` calls of one operation. Those that it lacks are not to be read. */
typedef struct {
    const ro_manifold *manifold;
    size_t count;
    ro_strided_points x, y;
    ro_strided in[3]; /* the other inputs, in the order of the arguments */
    ro_strided out;   /* the output, or the number that is returned */
    void *reserved[4];
} ro_many;

/* Does all the items, on the calling thread. It may leave the hard ones to ro_many_item. After any
 * failure the library does the items again one by one, and names the first that fails. */
typedef ro_status ro_many_fn(ro_operation op, const ro_many *b, ro_workspace *w);

/* One of the items, by the operation's own entry, whose status it returns. */
ro_status ro_many_item(ro_operation op, const ro_many *b, size_t index, ro_workspace *w);

typedef struct {
    size_t size; /* sizeof(ro_manifold_ops), so that the table can grow */
    const char *name;

    /* Required. */
    /* The full test of membership: RO_OK, or ro_fail(RO_NOT_ON_MANIFOLD, ...) with the reason. */
    ro_status (*contains)(const ro_point *x, ro_workspace *w);
    /* x = any point, drawn with ro_random_normal or ro_random_uniform. */
    ro_status (*random_point)(const ro_manifold *m, double *x, ro_workspace *w);
    /* The metric, on the tangent vectors u and v. */
    double (*inner)(const ro_point *x, const double *u, const double *v, ro_workspace *w);
    /* u = the tangent part of the ambient vector z. */
    void (*project)(const ro_point *x, const double *z, double *u, ro_workspace *w);
    /* The tangent `grad` with inner(grad, u) = egrad . u for each tangent u. Under the dot product
     * this is `project`. */
    void (*convert_gradient)(const ro_point *x, const double *egrad, double *grad, ro_workspace *w);
    /* y = a point that is x + u to first order; or RO_UNDEFINED if the step is too long. */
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
    /* As ro_project_point, for a finite z. */
    ro_status (*project_point)(const ro_manifold *m, const double *z, double *x, ro_workspace *w);

    /* Defaulted when NULL or 0. */
    /* The ro_trait flags that hold. Default: none. */
    unsigned traits;
    /* An address that the manifolds with one type of data share, by which their author's own
     * functions know them. */
    const void *family;
    /* As ro_manifold_layouts, into zeroed layouts. Strides that are left 0 are those of a row-major
     * array. Default: one real axis. */
    size_t (*layouts)(const ro_manifold *m, ro_layout *layouts);
    /* As ro_tangent_basis. Default: Gram and Schmidt's process on seeded tangent vectors. */
    void (*basis)(const ro_point *x, double *basis, ro_workspace *w);
    /* As ro_point_resolution. Default: the length of the projection of a rounding error, and at
     * least eps times the scale. */
    double (*resolution)(const ro_point *x, ro_workspace *w);
    /* `convert_hessian` in two steps, for many products at one point. The first keeps what the
     * second needs of egrad, in up to ambient_size doubles. Give both or neither.
     * Defaults: a copy, and `convert_hessian`. */
    void (*prepare_hessian)(const ro_point *x, const double *egrad, double *prepared,
                            ro_workspace *w);
    ro_status (*apply_hessian)(const ro_point *x, const double *prepared, const double *ehess,
                               const double *u, double *hess, ro_workspace *w);
    /* By ro_operation: the same on many points, as in vector lanes. Powers, means and tables of
     * distances run on these. Default: the operation on each point. */
    ro_many_fn *many[RO_MOST_OPERATIONS];
} ro_manifold_ops;

/* Copies the table and `data_size` bytes of data. RO_BAD_ARGUMENT if `size` is wrong, a required
 * entry is missing or the sizes do not fit. On failure `destroy` is not called. */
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

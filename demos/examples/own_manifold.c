/* A manifold of your own: the ellipsoid  sum (x_i / a_i)^2 = 1,  with the metric of the space
 * around it. It passes the conformance suite, and the least of x_0 + x_1 + x_2 on it is -|a|. */
#include <math.h>
#include <riemopt.h>
#include <riemopt/vtable.h>
#include <stdio.h>

static double radius(const double *a, const double *x)
{
    return hypot(hypot(x[0] / a[0], x[1] / a[1]), x[2] / a[2]);
}

static ro_status rescale(const double *a, double *x)
{
    const double r = radius(a, x);
    for (int i = 0; i < 3; i++)
        x[i] /= r;
    return RO_OK;
}

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    (void)w;
    const double r = radius(ro_point_data(x), ro_point_values(x));
    return fabs(r - 1) < 1e-8 ? RO_OK : ro_fail(RO_NOT_ON_MANIFOLD, "its radius is %g, not 1", r);
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    ro_random_normal(w, 3, x);
    return rescale(ro_manifold_data(m), x);
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    (void)x, (void)w;
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
}

static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    const double *a = ro_point_data(x);
    double normal[3];
    for (int i = 0; i < 3; i++)
        normal[i] = ro_point_values(x)[i] / (a[i] * a[i]);
    const double part = inner(x, normal, z, w) / inner(x, normal, normal, w);
    for (int i = 0; i < 3; i++)
        u[i] = z[i] - part * normal[i];
}

static ro_status retract(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    (void)w;
    for (int i = 0; i < 3; i++)
        y[i] = ro_point_values(x)[i] + u[i];
    return rescale(ro_point_data(x), y);
}

static const ro_manifold_ops ellipsoid = {.size = sizeof ellipsoid,
                                          .name = "ellipsoid",
                                          .contains = contains,
                                          .random_point = random_point,
                                          .inner = inner,
                                          .project = project,
                                          .convert_gradient = project,
                                          .retract = retract};

static int cost(const ro_batch *b, double *f, double *grad, void *data)
{
    (void)data;
    *f = b->x[0] + b->x[1] + b->x[2];
    if (grad)
        grad[0] = grad[1] = grad[2] = 1;
    return 0;
}

int main(void)
{
    const double axes[] = {2, 3, 6};
    const ro_manifold_sizes sizes = {.dimension = 2, .point_size = 3};
    double x[] = {2, 0, 0};
    ro_manifold *m = NULL;
    ro_problem *p = NULL;
    ro_result result = {0};
    const int failed = ro_manifold_create(&m, &ellipsoid, &sizes, axes, sizeof axes) ||
                       ro_check_manifold(m, NULL, NULL) ||
                       ro_problem_create(&p, m, 1, cost, NULL, 0) ||
                       ro_solve(p, "auto", NULL, x, &result);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    printf("least sum %.12g\n", result.cost);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
    return failed || fabs(result.cost + 7) > 1e-12;
}

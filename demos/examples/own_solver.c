/* A method of one's own: Riemannian AdaGrad (Bécigneul and Ganea, 2019), on one factor,
 *
 *     sum += |grad|^2,    x = R_x(-step grad / sqrt(sum)).
 *
 * The library gives it options, limits, a trace and the test of convergence. */
#include <math.h>
#include <riemopt.h>
#include <riemopt/method.h>
#include <stdio.h>

enum { N = 10 };

typedef struct {
    double step, root; /* of the sum */
} adagrad;

static ro_status step(ro_solver *s, void *state)
{
    adagrad *a = state;
    const double *grad = ro_method_gradient(s);
    double *u = ro_method_vector(s, 0), change;
    a->root = hypot(a->root, ro_point_norm(ro_method_point(s), grad, ro_method_workspace(s)));
    for (size_t i = 0; i < N; i++)
        u[i] = -a->step / a->root * grad[i];
    const ro_status status = ro_method_try(s, u, &change);
    return status == RO_OK ? ro_method_accept(s) : status;
}

static const ro_option options[] = {{"step", RO_OPTION_REAL, offsetof(adagrad, step), "1", 0,
                                     INFINITY, .help = "the length of the first step"},
                                    {0}};

static const ro_method_ops method = {.size = sizeof method,
                                     .name = "adagrad",
                                     .options = options,
                                     .state_size = sizeof(adagrad),
                                     .vectors = 1,
                                     .step = step};

/* x^T diag(1, ..., N) x, whose least value on the sphere is 1. */
static int rayleigh(const ro_batch *b, double *cost, double *grad, void *data)
{
    (void)data;
    for (int i = 0; i < N; i++) {
        *cost += (i + 1) * b->x[i] * b->x[i];
        if (grad)
            grad[i] = 2 * (i + 1) * b->x[i];
    }
    return 0;
}

int main(void)
{
    double x[N];
    ro_manifold *sphere = NULL;
    ro_problem *p = NULL;
    ro_solver *s = NULL;
    int failed = ro_sphere_create(&sphere, N, NULL) || ro_random_point(sphere, 1, x) ||
                 ro_problem_create(&p, sphere, 1, rayleigh, NULL, 0) ||
                 ro_solver_create_own(&s, p, &method, "step=0.5 max_iterations=1000") ||
                 ro_solver_set(s, x) || ro_solver_run(s);
    if (failed) {
        fprintf(stderr, "%s\n", ro_last_error());
    } else {
        const ro_result *r = ro_solver_result(s);
        printf("cost %.12f after %zu iterations\n", r->cost, r->iterations);
        failed = fabs(r->cost - 1) > 1e-12;
    }
    ro_solver_destroy(s);
    ro_problem_destroy(p);
    ro_manifold_destroy(sphere);
    return failed;
}

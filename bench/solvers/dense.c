/* Users' problems for callbacks.py, with their callbacks in C. */
#include <cblas.h>
#include <riemopt.h>
#include <time.h>

typedef struct {
    int n, p;
    const double *matrix; /* A, or the samples */
    double seconds;       /* spent in the callbacks */
} data;

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* out = 2 A U diag(1, ..., p). A small product is quicker than the clock. */
static int brockett_hessian(const ro_batch *b, const double *u, double *out, void *context)
{
    (void)b;
    data *d = context;
    d->seconds -= d->n > 100 ? now() : 0;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, d->n, d->p, d->n, 2, d->matrix, d->n, u,
                d->p, 0, out, d->p);
    for (int i = 0; i < d->n; i++)
        for (int j = 0; j < d->p; j++)
            out[i * d->p + j] *= j + 1;
    d->seconds += d->n > 100 ? now() : 0;
    return 0;
}

static int brockett_cost(const ro_batch *b, double *cost, double *grad, void *context)
{
    const data *d = context;
    if (!grad)
        return -1;
    brockett_hessian(b, b->x, grad, context);
    *cost = cblas_ddot(d->n * d->p, b->x, 1, grad, 1) / 2;
    return 0;
}

/* Minus the variance that the basis keeps, a sample at a time. */
static int pca_cost(const ro_batch *b, double *cost, double *grad, void *context)
{
    const data *d = context;
    for (size_t k = 0; k < b->count; k++) {
        const double *a = d->matrix + ro_batch_index(b, k) * (size_t)d->n;
        for (int j = 0; j < d->p; j++) {
            double score = 0;
            for (int i = 0; i < d->n; i++)
                score += a[i] * b->x[i * d->p + j];
            *cost -= score * score;
            for (int i = 0; grad && i < d->n; i++)
                grad[i * d->p + j] -= 2 * score * a[i];
        }
    }
    return 0;
}

/* Brockett's cost if `terms` is 1, and else PCA. *inside is the time in Brockett's callbacks. */
ro_status bench_solve(const ro_manifold *m, size_t n, size_t terms, const double *matrix,
                      size_t with_hessian, size_t flags, const char *options, double *x,
                      ro_result *result, double *inside)
{
    data d = {(int)n, (int)(ro_point_size(m) / n), matrix, 0};
    ro_problem *p;
    ro_status status =
        ro_problem_create(&p, m, terms, terms == 1 ? brockett_cost : pca_cost, &d, (unsigned)flags);
    if (status == RO_OK && with_hessian)
        status = ro_problem_set_hessian(p, brockett_hessian);
    if (status == RO_OK)
        status = ro_solve(p, NULL, options, x, result);
    ro_problem_destroy(p);
    *inside = d.seconds;
    return status;
}

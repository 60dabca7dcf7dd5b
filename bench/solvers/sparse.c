/* A cost so cheap that the solver's own work shows: tr(X^T S X W) / 2, for a sparse symmetric S in
 * compressed rows and a diagonal W. */
#include <riemopt.h>

typedef struct {
    size_t rows, cols;
    const size_t *starts, *columns;
    const double *values, *weights;
} quadratic;

static int hessian(const ro_batch *b, const double *u, double *out, void *data)
{
    (void)b;
    const quadratic *q = data;
    const size_t p = q->cols;
    for (size_t i = 0; i < q->rows; i++) {
        double *restrict row = out + i * p;
        for (size_t k = q->starts[i]; k < q->starts[i + 1]; k++)
            for (size_t j = 0; j < p; j++)
                row[j] += q->values[k] * u[q->columns[k] * p + j];
        for (size_t j = 0; j < p; j++)
            row[j] *= q->weights[j];
    }
    return 0;
}

static int cost(const ro_batch *b, double *value, double *grad, void *data)
{
    const quadratic *q = data;
    if (!grad)
        return -1;
    hessian(b, b->x, grad, data);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < q->rows * q->cols; i++)
        sum += b->x[i] * grad[i];
    *value += sum / 2;
    return 0;
}

ro_status bench_solve_sparse(const ro_manifold *m, quadratic *q, const char *solver, double *x,
                             ro_result *result)
{
    ro_problem *p;
    ro_status status = ro_problem_create(&p, m, 1, cost, q, 0);
    if (status == RO_OK)
        status = ro_problem_set_hessian(p, hessian);
    if (status == RO_OK)
        status = ro_solve(p, solver, NULL, x, result);
    ro_problem_destroy(p);
    return status;
}

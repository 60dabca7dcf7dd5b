#include "support/costs.h"

static fixture *fixture_of(size_t n, size_t p, double scale)
{
    fixture *f = (fixture *)doubles(sizeof *f);
    *f = (fixture){.x = doubles(n * p), .scale = scale, .n = n, .p = p};
    return f;
}

static fixture *complete(fixture *f, size_t terms, ro_cost_fn cost)
{
    assert_ok(ro_problem_create(&f->problem, f->manifold, terms, cost, f, 0));
    assert_ok(ro_random_point(f->manifold, 1, f->x));
    return f;
}

static double brockett_weight(const fixture *f, size_t entry)
{
    const size_t row = entry / f->p, column = entry % f->p;
    return f->scale * (double)((row + 1) * (column + 1));
}

static int brockett_hessian(const ro_batch *b, const double *u, double *out, void *data)
{
    (void)b;
    const fixture *f = data;
    for (size_t e = 0; e < f->n * f->p; e++)
        out[e] += 2 * brockett_weight(f, e) * u[e];
    return 0;
}

static int brockett_cost(const ro_batch *b, double *cost, double *grad, void *data)
{
    const fixture *f = data;
    for (size_t e = 0; e < f->n * f->p; e++)
        *cost += brockett_weight(f, e) * b->x[e] * b->x[e];
    return grad ? brockett_hessian(b, b->x, grad, data) : 0;
}

fixture *rayleigh(double scale)
{
    fixture *f = fixture_of(6, 1, scale);
    f->least = 1;
    assert_ok(ro_sphere_create(&f->manifold, 6, NULL));
    return complete(f, 1, brockett_cost);
}

fixture *brockett(size_t n, size_t p, double scale)
{
    fixture *f = fixture_of(n, p, scale);
    for (size_t j = 1; j <= p; j++)
        f->least += (double)(j * (p + 1 - j));
    assert_ok(ro_stiefel_create(&f->manifold, n, p, NULL));
    assert_ok(ro_problem_set_hessian(complete(f, 1, brockett_cost)->problem, brockett_hessian));
    return f;
}

int pca_cost(const ro_batch *b, double *cost, double *grad, void *data)
{
    const fixture *f = data;
    for (size_t k = 0; k < b->count; k++) {
        const double *a = f->data + ro_batch_index(b, k) * f->n;
        for (size_t i = 0; i < f->n; i++)
            *cost += f->scale * a[i] * a[i];
        for (size_t j = 0; j < f->p; j++) {
            double score = 0;
            for (size_t i = 0; i < f->n; i++)
                score += a[i] * b->x[i * f->p + j];
            *cost -= f->scale * score * score;
            for (size_t i = 0; grad && i < f->n; i++)
                grad[i * f->p + j] -= 2 * f->scale * score * a[i];
        }
    }
    return 0;
}

fixture *small_pca(size_t terms, size_t n, size_t p, double scale)
{
    fixture *f = fixture_of(n, p, scale);
    double *scores = gaussians(terms * n);
    for (size_t e = 0; e < terms * n; e++)
        scores[e] /= (double)(1 + e % n);
    f->data = plain_product(terms, n, n, scores, orthogonal(n));
    const double *variances =
        lapack_eigenvalues(n, plain_product(n, terms, n, transposed(terms, n, f->data), f->data));
    for (size_t j = 0; j < n - p; j++)
        f->least += variances[j] / (double)terms;
    assert_ok(ro_grassmann_create(&f->manifold, n, p, NULL));
    return complete(f, terms, pca_cost);
}

static int log_determinant_cost(const ro_batch *b, double *cost, double *grad, void *data)
{
    const fixture *f = data;
    const double *x = b->x, determinant = x[0] * x[3] - x[1] * x[2];
    const double adjugate[] = {x[3], -x[1], -x[2], x[0]};
    *cost -= f->scale * log(determinant);
    for (size_t e = 0; e < 4; e++) {
        *cost += f->scale * f->data[e] * x[e];
        if (grad)
            grad[e] += f->scale * (f->data[e] - adjugate[e] / determinant);
    }
    return 0;
}

fixture *log_determinant(double scale)
{
    static const double a[] = {40, 3, 3, 0.5};
    fixture *f = fixture_of(2, 2, scale);
    f->data = a;
    f->least = 2 + log(11);
    assert_ok(ro_spd_create(&f->manifold, 2, NULL));
    return complete(f, 1, log_determinant_cost);
}

static int bowl_cost(const ro_batch *b, double *cost, double *grad, void *data)
{
    const fixture *f = data;
    *cost += 1;
    for (size_t i = 0; i < f->n; i++) {
        *cost += f->data[i] * (b->x[i] - 1) * (b->x[i] - 1) / 2;
        if (grad)
            grad[i] += f->data[i] * (b->x[i] - 1);
    }
    return 0;
}

fixture *bowl_of(size_t n, double condition)
{
    fixture *f = fixture_of(n, 1, 1);
    double *stiffness = doubles(n);
    for (size_t i = 0; i < n; i++)
        stiffness[i] = pow(condition, (double)i / (double)(n - 1));
    f->data = stiffness;
    f->least = 1;
    assert_ok(ro_euclidean_create(&f->manifold, n, NULL));
    return complete(f, 1, bowl_cost);
}

static int line_cost(const ro_batch *b, double *cost, double *grad, void *data)
{
    const fixture *f = data;
    *cost += f->value(*b->x);
    if (grad)
        *grad += f->slope(*b->x);
    return 0;
}

fixture *on_a_line(double (*value)(double), double (*slope)(double), double start)
{
    fixture *f = fixture_of(1, 1, 1);
    f->value = value;
    f->slope = slope;
    assert_ok(ro_euclidean_create(&f->manifold, 1, NULL));
    *complete(f, 1, line_cost)->x = start;
    return f;
}

double gap(const fixture *f)
{
    double cost;
    assert_ok(ro_problem_evaluate(f->problem, f->x, &cost, NULL));
    return cost / f->scale / f->least - 1;
}

void release(fixture *f)
{
    ro_problem_destroy(f->problem);
    ro_manifold_destroy(f->manifold);
}

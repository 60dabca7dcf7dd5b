/* The costs and Euclidean gradients of tasks.py as a careful user writes them: BLAS for the
 * products, one pass over the pairs, and no allocation. */
#include "problem/problem.h"

#include <cblas.h>
#include <complex.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

typedef struct {
    int sizes[4];
    const void *data[3];
    double *work;
} task;

/* Each returns the cost, and adds into g. */
typedef double callback(const task *t, const double *x, double *g);
callback subspace, brockett, procrustes, max_cut, completion, joint_diagonalization, ica, tyler,
    mixture, phase_retrieval, rotation_averaging, hyperbolic_embedding;

/* The gradient goes after the cost, in `out`. A NULL `f` stands for the problem's own callback. */
void evaluate(callback *f, const void *context, size_t size, const double *x, double *out);

void evaluate(callback *f, const void *context, size_t size, const double *x, double *out)
{
    const ro_problem *p = context;
    memset(out, 0, (size + 1) * sizeof *out);
    if (f)
        *out = f(context, x, out + 1);
    else
        p->cost(&(ro_batch){.x = x, .count = p->terms}, out, out + 1, p->data);
}

/* C = alpha A B + beta C, or the same with A^T. C is m x n. */
static void gemm(bool transposed, int m, int n, int k, double alpha, const double *a,
                 const double *b, double beta, double *c)
{
    cblas_dgemm(CblasRowMajor, transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, m, n, k, alpha,
                a, transposed ? m : k, b, n, beta, c, n);
}

static inline double dot(int n, const double *a, const double *b)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < n; k++)
        sum += a[k] * b[k];
    return sum;
}

static inline void add(int n, double a, const double *x, double *y)
{
#pragma omp simd
    for (int k = 0; k < n; k++)
        y[k] += a * x[k];
}

/* Of a positive definite matrix. Returns the logarithm of its determinant. */
static double invert(int n, const double *s, double *inverse)
{
    double logdet = 0;
    memcpy(inverse, s, (size_t)n * n * sizeof *s);
    LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, inverse, n);
    for (int i = 0; i < n; i++)
        logdet += 2 * log(inverse[i * n + i]);
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', n, inverse, n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            inverse[i * n + j] = inverse[j * n + i];
    return logdet;
}

static const double *row(const double *x, size_t i, int width)
{
    return x + i * (size_t)width;
}

#define ROW(x, i, width) ((double *)row(x, i, width))

double subspace(const task *t, const double *x, double *g)
{
    const int n = t->sizes[0], p = t->sizes[1];
    gemm(false, n, p, n, -2, t->data[0], x, 0, g);
    return dot(n * p, x, g) / 2;
}

double brockett(const task *t, const double *x, double *g)
{
    const int n = t->sizes[0], p = t->sizes[1];
    const double *w = t->data[1];
    gemm(false, n, p, n, 2, t->data[0], x, 0, g);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < p; j++)
            g[i * p + j] *= w[j];
    return dot(n * p, x, g) / 2;
}

double procrustes(const task *t, const double *x, double *g)
{
    const int count = t->sizes[0], n = t->sizes[1];
    memcpy(t->work, t->data[1], (size_t)count * n * sizeof *x);
    gemm(false, count, n, n, 1, t->data[0], x, -1, t->work);
    gemm(true, n, n, count, 2, t->data[0], t->work, 0, g);
    return dot(count * n, t->work, t->work);
}

double max_cut(const task *t, const double *x, double *g)
{
    const size_t *i = t->data[0], *j = t->data[1];
    const double *w = t->data[2];
    const int p = t->sizes[1];
    double cost = 0;
    for (int e = 0; e < t->sizes[0]; e++) {
        cost += w[e] * (dot(p, row(x, i[e], p), row(x, j[e], p)) - 1) / 2;
        add(p, w[e] / 2, row(x, j[e], p), ROW(g, i[e], p));
        add(p, w[e] / 2, row(x, i[e], p), ROW(g, j[e], p));
    }
    return cost;
}

double completion(const task *t, const double *x, double *g)
{
    const size_t *i = t->data[0], *j = t->data[1], n = (size_t)t->sizes[2];
    const double *a = t->data[2];
    const int rank = t->sizes[1];
    double cost = 0;
    for (int e = 0; e < t->sizes[0]; e++) {
        const double *left = row(x, i[e], rank), *right = row(x, n + j[e], rank);
        const double miss = dot(rank, left, right) - a[e];
        cost += miss * miss;
        add(rank, 2 * miss, right, ROW(g, i[e], rank));
        add(rank, 2 * miss, left, ROW(g, n + j[e], rank));
    }
    return cost;
}

double joint_diagonalization(const task *t, const double *x, double *g)
{
    const int count = t->sizes[0], n = t->sizes[1];
    double cost = 0, d[64];
    gemm(false, count * n, n, n, 1, t->data[0], x, 0, t->work);
    for (int k = 0; k < count; k++) {
        const double *cx = row(t->work, k, n * n);
        memset(d, 0, n * sizeof *d);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                d[j] += x[i * n + j] * cx[i * n + j];
        cost -= dot(n, d, d);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                g[i * n + j] -= 4 * d[j] * cx[i * n + j];
    }
    return cost;
}

/* One exponential serves log cosh and tanh. */
double ica(const task *t, const double *x, double *g)
{
    const int count = t->sizes[0], n = t->sizes[1];
    double cost = 0, *y = t->work;
    gemm(false, count, n, n, 1, t->data[0], x, 0, y);
    for (int k = 0; k < count * n; k++) {
        const double e = exp(-2 * fabs(y[k]));
        cost += fabs(y[k]) + log((1 + e) / 2);
        y[k] = copysign((1 - e) / (1 + e), y[k]);
    }
    gemm(true, n, n, count, 1.0 / count, t->data[0], y, 0, g);
    return cost / count;
}

double tyler(const task *t, const double *x, double *g)
{
    const int count = t->sizes[0], n = t->sizes[1];
    const double logdet = invert(n, x, g);
    double sum = 0;
    gemm(false, count, n, n, 1, t->data[0], g, 0, t->work);
    for (int k = 0; k < count; k++) {
        double *b = ROW(t->work, k, n);
        const double q = dot(n, b, row(t->data[0], k, n)), scale = 1 / sqrt(q);
        sum += log(q);
        for (int j = 0; j < n; j++)
            b[j] *= scale;
    }
    gemm(true, n, n, count, -(double)n / count, t->work, t->work, 1, g);
    return n * sum / count + logdet;
}

double mixture(const task *t, const double *x, double *g)
{
    enum { MOST = 8 };
    const int count = t->sizes[0], n = t->sizes[1], parts = t->sizes[2], means = parts;
    const int precisions = means + parts * n;
    double offsets[MOST], masses[MOST] = {0}, inverses[MOST][MOST * MOST], cost = 0;
    for (int c = 0; c < parts; c++)
        offsets[c] = log(x[c] * x[c]) + invert(n, row(x + precisions, c, n * n), inverses[c]) / 2;
    for (int k = 0; k < count; k++) {
        double d[MOST][MOST], pd[MOST][MOST], shares[MOST], peak = -INFINITY, total = 0;
        for (int c = 0; c < parts; c++) {
            for (int i = 0; i < n; i++)
                d[c][i] = row(t->data[0], k, n)[i] - x[means + c * n + i];
            for (int i = 0; i < n; i++)
                pd[c][i] = dot(n, row(x + precisions, (size_t)c * n + i, n), d[c]);
            shares[c] = offsets[c] - dot(n, d[c], pd[c]) / 2;
            peak = shares[c] > peak ? shares[c] : peak;
        }
        for (int c = 0; c < parts; c++)
            total += shares[c] = exp(shares[c] - peak);
        cost -= peak + log(total);
        for (int c = 0; c < parts; c++) {
            const double share = shares[c] / (total * count);
            masses[c] += share;
            add(n, -share, pd[c], ROW(g + means, c, n));
            for (int i = 0; i < n; i++)
                add(n, share * d[c][i] / 2, d[c], ROW(g + precisions, (size_t)c * n + i, n));
        }
    }
    for (int c = 0; c < parts; c++) {
        g[c] = -2 * masses[c] / x[c];
        add(n * n, -masses[c] / 2, inverses[c], ROW(g + precisions, c, n * n));
    }
    return cost / count;
}

double phase_retrieval(const task *t, const double *x, double *g)
{
    const int count = t->sizes[0], n = t->sizes[1];
    const double complex one = 1, zero = 0;
    const double *b = t->data[1];
    double complex *y = (double complex *)t->work;
    double cost = 0;
    cblas_zgemv(CblasRowMajor, CblasNoTrans, count, n, &one, t->data[0], n, x, 1, &zero, y, 1);
    for (int k = 0; k < count; k++) {
        const double miss = creal(y[k]) * creal(y[k]) + cimag(y[k]) * cimag(y[k]) - b[k];
        cost += miss * miss;
        y[k] *= 4 * miss / count;
    }
    cblas_zgemv(CblasRowMajor, CblasConjTrans, count, n, &one, t->data[0], n, y, 1, &zero, g, 1);
    return cost / count;
}

double rotation_averaging(const task *t, const double *x, double *g)
{
    const size_t *i = t->data[0], *j = t->data[1];
    double cost = 0;
    for (int e = 0; e < t->sizes[0]; e++) {
        const double *m = row(t->data[2], e, 9), *a = row(x, i[e], 9), *b = row(x, j[e], 9);
        double miss[9], back[9];
        for (int r = 0; r < 9; r += 3)
            for (int c = 0; c < 3; c++)
                miss[r + c] = b[r + c] - (a[r] * m[c] + a[r + 1] * m[3 + c] + a[r + 2] * m[6 + c]);
        for (int r = 0; r < 9; r += 3)
            for (int c = 0; c < 9; c += 3)
                back[r + c / 3] = miss[r] * m[c] + miss[r + 1] * m[c + 1] + miss[r + 2] * m[c + 2];
        cost += dot(9, miss, miss);
        add(9, 2, miss, ROW(g, j[e], 9));
        add(9, -2, back, ROW(g, i[e], 9));
    }
    return cost;
}

double hyperbolic_embedding(const task *t, const double *x, double *g)
{
    const size_t *i = t->data[0], *j = t->data[1];
    const double *target = t->data[2];
    const int n = t->sizes[1];
    double cost = 0, *inverse = t->work, gap[8];
    for (int k = 0; k < t->sizes[2]; k++)
        inverse[k] = 1 / (1 - dot(n, row(x, k, n), row(x, k, n)));
    for (int e = 0; e < t->sizes[0]; e++) {
        const double *a = row(x, i[e], n), *b = row(x, j[e], n);
        for (int k = 0; k < n; k++)
            gap[k] = a[k] - b[k];
        const double square = dot(n, gap, gap), scale = 2 * inverse[i[e]] * inverse[j[e]];
        const double u = square * scale, root = sqrt(u * (2 + u));
        const double miss = log(1 + u + root) - target[e], pull = 4 * miss * scale / root;
        double *ga = ROW(g, i[e], n), *gb = ROW(g, j[e], n);
        cost += miss * miss;
        for (int k = 0; k < n; k++) {
            ga[k] += pull * (square * inverse[i[e]] * a[k] + gap[k]);
            gb[k] += pull * (square * inverse[j[e]] * b[k] - gap[k]);
        }
    }
    return cost;
}

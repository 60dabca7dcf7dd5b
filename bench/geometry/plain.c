/* What a user would write in plain C: closed forms with no guards, and L-BFGS on rotations. Also
 * the loops that call the library without ctypes' cost. */
#include <math.h>
#include <riemopt.h>
#include <stdlib.h>
#include <string.h>

enum { BALL = 10 };

static double dot(size_t n, const double *x, const double *y)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

/* c = a b, with entry (i, k) of a at [i * row + k * col], and b transposed if `flip`. */
static inline void multiply(const double *a, int row, int col, const double *b, int flip, double *c)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            double sum = 0;
            for (int k = 0; k < 3; k++)
                sum += a[i * row + k * col] * b[flip ? 3 * j + k : 3 * k + j];
            c[3 * i + j] = sum;
        }
}

/* y = x exp(hat w), by Rodrigues' formula. */
static inline void turn(const double *x, const double *w, double *y)
{
    const double t = sqrt(w[0] * w[0] + w[1] * w[1] + w[2] * w[2]) + 1e-150, c = cos(t);
    const double a = sin(t) / t, b = (1 - c) / (t * t);
    const double r[9] = {
        c + b * w[0] * w[0],        b * w[0] * w[1] - a * w[2], b * w[0] * w[2] + a * w[1],
        b * w[0] * w[1] + a * w[2], c + b * w[1] * w[1],        b * w[1] * w[2] - a * w[0],
        b * w[0] * w[2] - a * w[1], b * w[1] * w[2] + a * w[0], c + b * w[2] * w[2]};
    multiply(x, 3, 1, r, 0, y);
}

/* hat w = skew(x^T z). Returns the trace of x^T z. */
static inline double velocity(const double *x, const double *z, double *w)
{
    double q[9];
    multiply(x, 1, 3, z, 0, q);
    w[0] = (q[7] - q[5]) / 2;
    w[1] = (q[2] - q[6]) / 2;
    w[2] = (q[3] - q[1]) / 2;
    return q[0] + q[4] + q[8];
}

void rotation_exp(const double *x, const double *u, double *y)
{
    double w[3];
    velocity(x, u, w);
    turn(x, w, y);
}

void rotation_log(const double *x, const double *y, double *u)
{
    double w[3];
    const double t = acos((velocity(x, y, w) - 1) / 2), s = t / sin(t);
    const double a[9] = {0, -s * w[2], s * w[1], s * w[2], 0, -s * w[0], -s * w[1], s * w[0], 0};
    multiply(x, 3, 1, a, 0, u);
}

void sphere_exp(const double *x, const double *u, double *y)
{
    const double t = sqrt(u[0] * u[0] + u[1] * u[1] + u[2] * u[2]), c = cos(t), s = sin(t) / t;
    for (int i = 0; i < 3; i++)
        y[i] = c * x[i] + s * u[i];
}

void hyperboloid_exp(const double *x, const double *u, double *y)
{
    const double t = sqrt(u[1] * u[1] + u[2] * u[2] + u[3] * u[3] - u[0] * u[0]), e = exp(t);
    for (int i = 0; i < 4; i++)
        y[i] = (e + 1 / e) / 2 * x[i] + (e - 1 / e) / (2 * t) * u[i];
}

void ball_exp(const double *x, const double *u, double *y)
{
    const double xx = dot(BALL, x, x), length = sqrt(dot(BALL, u, u)), r = tanh(length / (1 - xx));
    const double xv = r / length * dot(BALL, x, u), below = 1 / (1 + 2 * xv + xx * r * r);
    for (int i = 0; i < BALL; i++)
        y[i] = ((1 + 2 * xv + r * r) * x[i] + (1 - xx) * r / length * u[i]) * below;
}

/* X expm(X^-1 U), by the adjugate, Taylor's series and two squarings: enough for |U| <= 1. */
void spd_exp(const double *x, const double *u, double *y)
{
    double inverse[9], a[9], e[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, next[9];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            inverse[3 * i + j] =
                x[(i + 1) % 3 * 3 + (j + 1) % 3] * x[(i + 2) % 3 * 3 + (j + 2) % 3] -
                x[(i + 1) % 3 * 3 + (j + 2) % 3] * x[(i + 2) % 3 * 3 + (j + 1) % 3];
    multiply(inverse, 3, 1, u, 0, a);
    const double unit = 0.25 / dot(3, x, inverse);
    for (int k = 11; k > 0; k--) {
        multiply(a, 3, 1, e, 0, next);
        for (int i = 0; i < 9; i++)
            e[i] = (i % 4 == 0) + unit / k * next[i];
    }
    multiply(e, 3, 1, e, 0, next);
    multiply(next, 3, 1, next, 0, e);
    multiply(x, 3, 1, e, 0, y);
}

#define ON_MANY(name, size)                                                                        \
    void name##_many(size_t count, const double *x, const double *u, double *y)                    \
    {                                                                                              \
        _Pragma("omp parallel for") for (size_t i = 0; i < count; i++)                             \
            name(x + i * (size), u + i * (size), y + i * (size));                                  \
    }

ON_MANY(rotation_exp, 9)
ON_MANY(ball_exp, BALL)
ON_MANY(spd_exp, 9)

void repeat_plain(void (*f)(const void *, const void *, void *), size_t times, const void *a,
                  const void *b, void *out)
{
    for (size_t i = 0; i < times; i++)
        f(a, b, out);
}

void repeat_ours(ro_status (*f)(const void *, const void *, void *, ro_workspace *), size_t times,
                 const void *a, const void *b, void *out, ro_workspace *w)
{
    for (size_t i = 0; i < times; i++)
        f(a, b, out, w);
}

/* ---- Rotation averaging: the sum over the edges of |R_j - R_i M|^2 / 2 */

typedef struct {
    size_t nodes, edges;
    const size_t *ends;
    const double *measured;
} graph;

__attribute__((noinline)) static double misfit(const graph *g, const double *x, double *grad)
{
    double cost = 0;
    for (size_t e = 0; e < g->edges; e++) {
        const size_t i = 9 * g->ends[2 * e], j = 9 * g->ends[2 * e + 1];
        double miss[9], back[9];
        multiply(x + i, 3, 1, g->measured + 9 * e, 0, miss);
        for (size_t k = 0; k < 9; k++)
            miss[k] = x[j + k] - miss[k];
        cost += dot(9, miss, miss) / 2;
        multiply(miss, 3, 1, g->measured + 9 * e, 1, back);
        for (size_t k = 0; grad && k < 9; k++) {
            grad[j + k] += miss[k];
            grad[i + k] -= back[k];
        }
    }
    return cost;
}

static int callback(const ro_batch *b, double *cost, double *grad, void *data)
{
    *cost += misfit(data, b->x, grad);
    return 0;
}

ro_status average_ours(const ro_manifold *m, graph *g, double *x, ro_result *result)
{
    ro_problem *p;
    ro_status status = ro_problem_create(&p, m, 1, callback, g, 0);
    if (status == RO_OK)
        status = ro_solve(p, NULL, NULL, x, result);
    ro_problem_destroy(p);
    return status;
}

static double evaluate(const graph *g, const double *x, double *egrad, double *grad)
{
    memset(egrad, 0, 9 * g->nodes * sizeof *egrad);
    const double cost = misfit(g, x, egrad);
#pragma omp parallel for
    for (size_t i = 0; i < g->nodes; i++)
        velocity(x + 9 * i, egrad + 9 * i, grad + 3 * i);
    return cost;
}

static void add(size_t n, double a, const double *x, double *y)
{
    for (size_t i = 0; i < n; i++)
        y[i] += a * x[i];
}

/* In angular velocities, which need no transport, until the gradient's length is `tolerance`. */
double average_plain(const graph *g, double tolerance, double *x)
{
    enum { MEMORY = 5, MOST_ITERATIONS = 1000 };
    const size_t n = 3 * g->nodes, bytes = n * sizeof *x;
    double *room = malloc((2 * MEMORY + 8) * bytes), *s = room, *y = s + MEMORY * n;
    double *grad = y + MEMORY * n, *d = grad + n, *trial = d + n, *egrad = trial + 3 * n;
    double rho[MEMORY], alpha[MEMORY], scale = 0.1, cost = evaluate(g, x, egrad, grad);
    for (size_t k = 0; k < MOST_ITERATIONS && sqrt(2 * dot(n, grad, grad)) > tolerance; k++) {
        const size_t oldest = k > MEMORY ? k - MEMORY : 0;
        memcpy(d, grad, bytes);
        for (size_t i = k; i-- > oldest;) {
            alpha[i % MEMORY] = rho[i % MEMORY] * dot(n, s + i % MEMORY * n, d);
            add(n, -alpha[i % MEMORY], y + i % MEMORY * n, d);
        }
        add(n, scale - 1, d, d);
        for (size_t i = oldest; i < k; i++)
            add(n, alpha[i % MEMORY] - rho[i % MEMORY] * dot(n, y + i % MEMORY * n, d),
                s + i % MEMORY * n, d);
        double *step = s + k % MEMORY * n, *change = y + k % MEMORY * n, before = cost;
        for (double t = 1; t == 1 || (cost > before * (1 + 1e-12) && t > 1e-9); t /= 2) {
#pragma omp parallel for
            for (size_t i = 0; i < g->nodes; i++) {
                for (size_t j = 3 * i; j < 3 * i + 3; j++)
                    step[j] = -t * d[j];
                turn(x + 9 * i, step + 3 * i, trial + 9 * i);
            }
            cost = evaluate(g, trial, egrad, change);
        }
        memcpy(x, trial, 3 * bytes);
        add(n, -1, grad, change);
        add(n, 1, change, grad);
        rho[k % MEMORY] = 1 / dot(n, step, change);
        scale = 1 / (rho[k % MEMORY] * dot(n, change, change));
    }
    free(room);
    return cost;
}

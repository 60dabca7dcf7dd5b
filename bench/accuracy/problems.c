/* NIST's regression models and the functions of Moré, Garbow and Hillstrom (1981), for accuracy.py.
 * They are written on complex numbers, so that a complex step gives exact derivatives. */
#include <complex.h>
#include <math.h>
#include <riemopt.h>
#include <string.h>

enum { MOST_UNKNOWNS = 32, MOST_RESIDUALS = 256 };
typedef double complex number;

/* The solver's unknowns are x = origin + unit b. A row of `table` is y and up to two predictors. */
typedef struct {
    const char *name;
    size_t n, m;
    const double *table, *unit, *origin;
} task;

#define IS(text) (strncmp(name, text, strlen(text)) == 0)

static number square(number z)
{
    return z * z;
}

static number rational(const number *b, int above, int below, double x)
{
    number top = 0, bottom = 0;
    for (int k = above; k >= 0; k--)
        top = top * x + b[k];
    for (int k = below; k > 0; k--)
        bottom = (bottom + b[above + k]) * x;
    return top / (1 + bottom);
}

static number wave(number period, const number *weights, double x)
{
    return weights[0] * ccos(2 * M_PI * x / period) + weights[1] * csin(2 * M_PI * x / period);
}

static number bell(const number *b, double x)
{
    return b[0] * cexp(-square((x - b[1]) / b[2]));
}

/* A power that is undefined, as a real one is, at a negative base. */
static number power(number base, number exponent)
{
    return creal(base) > 0 ? cexp(exponent * clog(base)) : NAN;
}

static number model(const char *name, const number *b, double x, double z)
{
    return IS("Bennett5")                  ? b[0] * power(b[1] + x, -1 / b[2])
           : IS("BoxBOD") || IS("Misra1a") ? b[0] * (1 - cexp(-b[1] * x))
           : IS("Chwirut")                 ? cexp(-b[0] * x) / (b[1] + b[2] * x)
           : IS("DanWood")                 ? b[0] * power(x, b[1])
           : IS("ENSO") ? b[0] + wave(12, b + 1, x) + wave(b[3], b + 4, x) + wave(b[6], b + 7, x)
           : IS("Eckerle4")               ? b[0] / b[1] * cexp(-square((x - b[2]) / b[1]) / 2)
           : IS("Gauss")                  ? b[0] * cexp(-b[1] * x) + bell(b + 2, x) + bell(b + 5, x)
           : IS("Hahn1") || IS("Thurber") ? rational(b, 3, 3, x)
           : IS("Kirby2")                 ? rational(b, 2, 2, x)
           : IS("Lanczos")
               ? b[0] * cexp(-b[1] * x) + b[2] * cexp(-b[3] * x) + b[4] * cexp(-b[5] * x)
           : IS("MGH09")    ? b[0] * x * (x + b[1]) / (x * (x + b[2]) + b[3])
           : IS("MGH10")    ? b[0] * cexp(b[1] / (x + b[2]))
           : IS("MGH17")    ? b[0] + b[1] * cexp(-x * b[3]) + b[2] * cexp(-x * b[4])
           : IS("Misra1b")  ? b[0] * (1 - 1 / square(1 + b[1] * x / 2))
           : IS("Misra1c")  ? b[0] * (1 - power(1 + 2 * b[1] * x, -0.5))
           : IS("Misra1d")  ? b[0] * b[1] * x / (1 + b[1] * x)
           : IS("Nelson")   ? b[0] - b[1] * x * cexp(-b[2] * z)
           : IS("Rat42")    ? b[0] / (1 + cexp(b[1] - b[2] * x))
           : IS("Rat43")    ? b[0] * power(1 + cexp(b[1] - b[2] * x), -1 / b[3])
           : IS("Roszman1") ? b[0] - b[1] * x - catan(b[2] / (x - b[3])) / M_PI
                            : NAN;
}

/* Residual k, counted from 1, of the functions with a few unknowns. */
static number small_function(const char *name, const number *x, size_t k)
{
    const double i = (double)k, t = i / 10;
    if (IS("freudenstein"))
        return k == 1 ? x[0] - 13 + ((5 - x[1]) * x[1] - 2) * x[1]
                      : x[0] - 29 + ((x[1] + 1) * x[1] - 14) * x[1];
    if (IS("powell-scaled"))
        return k == 1 ? 1e4 * x[0] * x[1] - 1 : cexp(-x[0]) + cexp(-x[1]) - 1.0001;
    if (IS("brown-scaled"))
        return k == 1 ? x[0] - 1e6 : k == 2 ? x[1] - 2e-6 : x[0] * x[1] - 2;
    if (IS("beale"))
        return 3 * (1 - pow(0.5, i)) - x[0] * (1 - x[1] * (k > 1 ? x[1] : 1) * (k > 2 ? x[1] : 1));
    if (IS("jennrich"))
        return 2 + 2 * i - cexp(i * x[0]) - cexp(i * x[1]);
    if (IS("helical")) {
        const number turn = catan(x[1] / x[0]) / (2 * M_PI) + (creal(x[0]) < 0 ? 0.5 : 0);
        return k == 1   ? 10 * (x[2] - 10 * turn)
               : k == 2 ? 10 * (csqrt(square(x[0]) + square(x[1])) - 1)
                        : x[2];
    }
    if (IS("box"))
        return cexp(-t * x[0]) - cexp(-t * x[1]) - x[2] * (exp(-t) - exp(-i));
    if (IS("gulf")) {
        const number gap = 25 + pow(-50 * log(i / 100), 2.0 / 3) - x[1];
        return cexp(-power(square(gap), x[2] / 2) / x[0]) - i / 100;
    }
    if (IS("wood"))
        return (number[]){10 * (x[1] - square(x[0])),       1 - x[0],
                          sqrt(90) * (x[3] - square(x[2])), 1 - x[2],
                          sqrt(10) * (x[1] + x[3] - 2),     (x[1] - x[3]) / sqrt(10)}[k - 1];
    if (IS("brown-dennis"))
        return square(x[0] + 2 * t * x[1] - exp(2 * t)) +
               square(x[2] + x[3] * sin(2 * t) - cos(2 * t));
    if (IS("biggs"))
        return x[2] * cexp(-t * x[0]) - x[3] * cexp(-t * x[1]) + x[5] * cexp(-t * x[4]) - exp(-t) +
               5 * exp(-i) - 3 * exp(-4 * t);
    return NAN;
}

static number watson(size_t n, const number *x, size_t k)
{
    number value = 0, slope = 0;
    for (size_t j = n; j-- > 0;) {
        slope = slope * (double)k / 29 + value;
        value = value * (double)k / 29 + x[j];
    }
    return k < 30 ? slope - square(value) - 1 : k == 30 ? x[0] : x[1] - square(x[0]) - 1;
}

static number chebyquad(size_t n, const number *x, size_t k)
{
    number sum = 0;
    for (size_t j = 0; j < n; j++) {
        number before = 1, now = 2 * x[j] - 1;
        for (size_t degree = 1; degree < k; degree++) {
            const number next = 2 * (2 * x[j] - 1) * now - before;
            before = now;
            now = next;
        }
        sum += now / (double)n;
    }
    return k % 2 ? sum : sum + 1 / ((double)(k * k) - 1);
}

/* The same for those of any dimension. */
static number function(const char *name, size_t n, size_t m, const number *x, size_t k)
{
    const size_t j = k - 1;
    const number *q = x + j / 4 * 4, own = j < n ? x[j] : 0;
    const number left = j > 0 && j < n ? x[j - 1] : 0, right = k < n ? x[k] : 0;
    const double h = 1 / (double)(n + 1);
    number sum = 0, squares = 0, cosines = 0, product = 1, weighted = 0, band = 0;
    for (size_t l = 0; l < n; l++) {
        sum += x[l];
        squares += square(x[l]);
        cosines += IS("trigonometric") ? ccos(x[l]) : 0;
        product *= x[l];
        weighted += (double)(l + 1) * (x[l] - 1);
        band += l != j && l + 5 >= j && l <= k ? x[l] * (1 + x[l]) : 0;
    }
    if (IS("rosenbrock"))
        return k % 2 ? 10 * (right - square(own)) : 1 - left;
    if (IS("powell-singular"))
        return (number[]){q[0] + 10 * q[1], sqrt(5) * (q[2] - q[3]), square(q[1] - 2 * q[2]),
                          sqrt(10) * square(q[0] - q[3])}[j % 4];
    const number shifted = own + (double)k * h + 1;
    return IS("watson")          ? watson(n, x, k)
           : IS("chebyquad")     ? chebyquad(n, x, k)
           : IS("penalty")       ? (j < n ? sqrt(1e-5) * (own - 1) : squares - 0.25)
           : IS("variably")      ? (j < n    ? own - 1
                                    : j == n ? weighted
                                             : square(weighted))
           : IS("trigonometric") ? (double)n - cosines + (double)k * (1 - ccos(own)) - csin(own)
           : IS("almost-linear") ? (k < n ? own + sum - (double)(n + 1) : product - 1)
           : IS("boundary")      ? 2 * own - left - right + h * h * shifted * square(shifted) / 2
           : IS("tridiagonal")   ? (3 - 2 * own) * own - left - 2 * right + 1
           : IS("banded")        ? own * (2 + 5 * square(own)) + 1 - band
           : IS("linear-full")   ? own - 2 * sum / (double)m - 1
           : IS("linear-rank")   ? (double)k * (weighted + (double)(n * (n + 1)) / 2) - 1
                                 : small_function(name, x, k);
}

/* The residuals at x, or their derivatives along u if it is not NULL. */
void bench_residuals(const task *t, const double *x, const double *u, double *out)
{
    const double tiny = 1e-100;
    number b[MOST_UNKNOWNS + 4] = {0};
    for (size_t j = 0; j < t->n; j++)
        b[j] = (x[j] - t->origin[j]) / t->unit[j] + (u ? u[j] / t->unit[j] * tiny * I : 0);
    for (size_t i = 0; i < t->m; i++) {
        const number r =
            t->table ? model(t->name, b, t->table[3 * i + 1], t->table[3 * i + 2]) - t->table[3 * i]
                     : function(t->name, t->n, t->m, b, i + 1);
        out[i] = u ? cimag(r) / tiny : creal(r);
    }
}

static int values(const ro_batch *b, double *out, void *t)
{
    bench_residuals(t, b->x, NULL, out);
    return 0;
}

static int derivative(const ro_batch *b, const double *u, double *out, void *t)
{
    bench_residuals(t, b->x, u, out);
    return 0;
}

static int adjoint(const ro_batch *b, const double *v, double *out, void *data)
{
    const task *t = data;
    double axis[MOST_UNKNOWNS] = {0}, column[MOST_RESIDUALS];
    for (size_t j = 0; j < t->n; j++) {
        axis[j] = 1;
        bench_residuals(t, b->x, axis, column);
        axis[j] = 0;
        for (size_t i = 0; i < t->m; i++)
            out[j] += v[i] * column[i];
    }
    return 0;
}

static int cost(const ro_batch *b, double *f, double *grad, void *data)
{
    const task *t = data;
    double r[MOST_RESIDUALS];
    bench_residuals(t, b->x, NULL, r);
    for (size_t i = 0; i < t->m; i++)
        *f += r[i] * r[i] / 2;
    return grad ? adjoint(b, r, grad, data) : 0;
}

/* `given` is "jacobian", "residuals", "gradient" or "cost". */
ro_status bench_fit(task *t, const char *given, const char *options, double *x, ro_result *result)
{
    const char *name = given;
    const ro_functions residuals = {t->m, values, IS("jacobian") ? adjoint : NULL,
                                    IS("jacobian") ? derivative : NULL};
    ro_manifold *m = NULL;
    ro_problem *p = NULL;
    ro_status status = ro_euclidean_create(&m, t->n, NULL);
    if (status == RO_OK)
        status = IS("jacobian") || IS("residuals")
                     ? ro_least_squares_create(&p, m, &residuals, t, 0)
                     : ro_problem_create(&p, m, 1, cost, t, IS("cost") ? RO_COST_ONLY : 0);
    if (status == RO_OK)
        status = ro_solve(p, NULL, options, x, result);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
    return status;
}

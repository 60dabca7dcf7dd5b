/* Covariances of time series, and their shrinkage toward mu I, where mu is the mean variance.
 *
 * For the sample covariance S of p channels at T times x_t, and d^2 = |S - mu I|^2, the amount is
 *
 *     Ledoit and Wolf (2004):                   (mean |x_t|^4 - |S|^2) / (T d^2)
 *     OAS (Chen, Wiesel, Eldar and Hero, 2010): (|S|^2 + p^2 mu^2) / ((T + 1) d^2)
 *
 * and at most 1. The second leaves out the paper's terms in 2 / p, as scikit-learn does. */
#include "statistics/covariance/set.h"

#include "linalg/vector.h"

#include <float.h>
#include <math.h>
#include <riemopt/spd.h>

enum { LEDOIT_WOLF, OAS, SAMPLE };
enum { BLOCK = 256 }; /* times that are centred together, and stay in the cache */

typedef struct {
    int estimator;
} settings;

static const ro_option option_table[] = {
    {"estimator", RO_OPTION_CHOICE, offsetof(settings, estimator), "ledoit-wolf",
     .choices = "ledoit-wolf|oas|sample",
     .help = "the rule for the amount of shrinkage; sample takes none"},
    {0}};

const ro_option *ro_covariance_options(void)
{
    return option_table;
}

static void shrink(ro_mat A, double amount)
{
    const double mean_variance = ro_mat_trace(A) / (double)A.rows;
    ro_mat_scale(1 - amount, A, A);
    ro_mat_shift(A, amount * mean_variance);
}

ro_status ro_covariance_shrink(size_t n, bool is_complex, size_t count, double *matrices,
                               double amount)
{
    ro_matrix_set set;
    RO_TRY(ro_matrix_set_of(&set, is_complex, count, n, n, matrices, "matrices"));
    if (!(amount >= 0 && amount <= 1))
        return ro_fail(RO_BAD_ARGUMENT, "the shrinkage is %g, and must be from 0 to 1", amount);
    RO_TRY(ro_matrix_set_check_finite(&set));
    for (size_t i = 0; i < count; i++)
        shrink(ro_matrix_set_at(&set, i), amount);
    return RO_OK;
}

ro_status ro_spd_shrink(size_t n, size_t count, double *matrices, double amount)
{
    RO_NEED(matrices);
    return ro_covariance_shrink(n, false, count, matrices, amount);
}

/* A trial as real channels: a complex one has the real and then the imaginary part of each. */
static const double *channel(ro_mat X, size_t c)
{
    return ro_mat_at(X, c / X.field, 0) + c % X.field;
}

/* out = unit (x - centre), for `count` values of a channel. */
static void centre_values(ro_field field, size_t count, const double *x, double centre, double unit,
                          const double *ones, double *out)
{
    if (field == RO_REAL)
        ro_vec_add(count, unit, x, -unit * centre, ones, out);
    else
        for (size_t t = 0; t < count; t++)
            out[t] = unit * (x[RO_COMPLEX * t] - centre);
}

/* The mean of each channel. It is taken about the first value, so that of a constant is exact.
 * Returns the largest norm of a block about that value. */
static double find_means(ro_mat X, const double *ones, double *means, ro_arena *a)
{
    double *block = ro_arena_take(a, BLOCK), largest = 0;
    for (size_t c = 0; c < X.field * X.rows; c++) {
        const double *x = channel(X, c);
        double sum = 0;
        for (size_t t = 0; t < X.cols; t += BLOCK) {
            const size_t width = ro_min(BLOCK, X.cols - t);
            centre_values(X.field, width, x + X.field * t, x[0], 1, ones, block);
            sum += ro_vec_dot(width, block, ones);
            largest = fmax(largest, ro_vec_norm(width, block));
        }
        means[c] = x[0] + sum / (double)X.cols;
    }
    return largest;
}

/* S = the sample covariance of unit X. Returns mean |x_t|^4 if it is `wanted`. */
static double find_moments(ro_mat X, const double *ones, const double *means, double unit, ro_mat S,
                           bool wanted, ro_arena *a)
{
    double *block = ro_arena_take(a, S.rows * BLOCK), *squares = ro_arena_take(a, BLOCK);
    double fourth = 0;
    for (size_t t = 0; t < X.cols; t += BLOCK) {
        const ro_mat B = ro_mat_real(block, S.rows, ro_min(BLOCK, X.cols - t));
        for (size_t c = 0; c < B.rows; c++)
            centre_values(X.field, B.cols, channel(X, c) + X.field * t, means[c], unit, ones,
                          ro_mat_at(B, c, 0));
        ro_mat_gram_lower(1 / (double)X.cols, ro_adj(B), t > 0, S);
        if (wanted) {
            ro_mat_column_dots(B, B, squares);
            fourth += ro_vec_dot(B.cols, squares, squares);
        }
    }
    ro_mat_mirror(S);
    return fourth / (double)X.cols;
}

static double choose_amount(int estimator, ro_mat S, double fourth, double times, ro_arena *a)
{
    if (estimator == SAMPLE || S.rows == 1)
        return 0;
    const double trace = ro_mat_trace(S), square = ro_mat_dot(S, S);
    const ro_mat D = ro_mat_clone(a, S);
    ro_mat_shift(D, -trace / (double)S.rows);
    const double dispersion = ro_mat_dot(D, D);
    if (dispersion == 0)
        return estimator == OAS;
    const double error =
        estimator == OAS ? (square + trace * trace) / (times + 1) : (fourth - square) / times;
    return fmin(fmax(error / dispersion, 0), 1);
}

/* The covariance of complex channels, from that of their parts. */
static void join_parts(ro_mat S, ro_mat C)
{
    for (size_t i = 0; i < C.rows; i++)
        for (size_t j = 0; j < C.cols; j++) {
            const double *re = ro_mat_at(S, 2 * i, 2 * j), *im = ro_mat_at(S, 2 * i + 1, 2 * j);
            ro_mat_at(C, i, j)[0] = re[0] + im[1];
            ro_mat_at(C, i, j)[1] = im[0] - re[1];
        }
}

typedef struct {
    ro_matrix_set trials, covariances;
    settings chosen;
    double *shrinkages;
    double ones[BLOCK];
} estimation;

static ro_status estimate_one(const void *context, size_t index, ro_arena *a)
{
    const estimation *e = context;
    const ro_mat X = ro_matrix_set_at(&e->trials, index);
    const ro_mat C = ro_matrix_set_at(&e->covariances, index);
    const size_t p = X.field * X.rows;
    double *means = ro_arena_take(a, p);
    const double size = find_means(X, e->ones, means, a);
    if (!ro_vec_finite(p, means))
        RO_TRY(ro_check_finite(p * X.cols, X.v));
    if (size > 0 && !(size * size >= DBL_MIN / DBL_EPSILON && size * size <= DBL_MAX / 4))
        return ro_fail(RO_UNDEFINED, "the squares of the values are beyond the range of a double");

    /* A power of 2 keeps the fourth powers in range, and changes no digit. */
    const double unit = size > 0 ? ldexp(1, -ilogb(size)) : 1;
    const ro_mat S = X.field == RO_REAL ? C : ro_mat_take(a, RO_REAL, p, p);
    const int estimator = e->chosen.estimator;
    const double fourth = find_moments(X, e->ones, means, unit, S, estimator == LEDOIT_WOLF, a);
    const double amount = choose_amount(estimator, S, fourth, (double)X.cols, a);
    shrink(S, amount);
    ro_mat_scale(1 / unit / unit, S, S);
    if (X.field == RO_COMPLEX)
        join_parts(S, C);
    if (e->shrinkages)
        e->shrinkages[index] = amount;
    return RO_OK;
}

ro_status ro_covariance_estimate(size_t n, bool is_complex, size_t count, size_t times,
                                 const double *series, const char *options, double *matrices,
                                 double *shrinkages)
{
    estimation e = {.shrinkages = shrinkages};
    RO_TRY(ro_options_parse(option_table, options, &e.chosen));
    if (times < 2)
        return ro_fail(RO_BAD_ARGUMENT, "times is %zu, and a covariance needs at least 2", times);
    RO_TRY(ro_matrix_set_of(&e.trials, is_complex, count, n, times, series, "series"));
    RO_TRY(ro_matrix_set_of(&e.covariances, is_complex, count, n, n, matrices, "matrices"));
    for (size_t t = 0; t < BLOCK; t++)
        e.ones[t] = 1;
    const size_t p = e.trials.first.field * n;
    return ro_matrix_set_each(&e.trials, "trial", p * (p + 8) * times,
                              2 * p * p + (p + 3) * (BLOCK + 1), estimate_one, &e);
}

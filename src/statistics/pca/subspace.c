#include "statistics/pca/subspace.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"

#include <float.h>
#include <math.h>

enum {
    PLAIN_STEPS = 2,
    FIRST_DEGREE = 6, /* before anything is known of the error */
    MOST_DEGREE = 24
};
static const double safety = 2; /* as `outside` is an estimate */

/* A residual r between eigenvalues a > b takes r^2 / (a - b) from a; and however near the tie,
 * about r at most (Parlett, The Symmetric Eigenvalue Problem, chapter 11). */
double ro_ritz_error(double value, double square, double outside)
{
    return square > 0 ? safety * square / fmax(value - outside, sqrt(square)) : 0;
}

double ro_ritz_measure(size_t rank, const double *values, const double *errors, double cost,
                       double trace)
{
    double excess = 0, worst = 0;
    for (size_t j = 0; j < rank; j++)
        if (errors[j] > 0) {
            excess += errors[j];
            worst = fmax(worst, errors[j] / (fmax(values[j], 0) + errors[j]));
        }
    return excess > 0 ? fmax(worst, excess / fmax(cost, 1e-9 * trace)) : 0;
}

size_t ro_subspace_columns(size_t n, size_t p)
{
    return ro_min(n, (p + p / 4 + 14) / 8 * 8);
}

size_t ro_subspace_scratch(const ro_operator *S, size_t p)
{
    const size_t n = S->samples.n, k = ro_subspace_columns(n, p);
    return (3 * n + 2 * k + 4) * k + ro_operator_scratch(S, k) + ro_mat_scratch(RO_REAL, n, k);
}

double ro_subspace_flops(const ro_operator *S, size_t p)
{
    const size_t n = S->samples.n, k = ro_subspace_columns(n, p);
    return ro_operator_flops(S, k) + 6 * (double)n * (double)k * (double)k;
}

typedef struct {
    const ro_operator *S;
    ro_mat Q, SQ;
    double *values; /* along the columns of Q, falling */
    double steps;
    ro_workspace *w;
} block;

/* Q = (S - shift) Q / scale, made orthonormal if need be, and then SQ = S Q. */
static void step(block *b, double shift, double scale, bool orthonormal)
{
    ro_mat_add(1 / scale, b->SQ, -shift / scale, b->Q, b->Q);
    if (orthonormal)
        ro_mat_qf(b->Q, &b->w->arena);
    ro_operator_apply(b->S, NULL, b->Q, b->SQ, (ro_mat){0}, b->w);
    b->steps++;
}

/* Shifts at the zeros of a Chebyshev polynomial damp the eigenvalues from 0 to `top` evenly. Large
 * and small ones alternate, so that no partial product favours a part of that range. The columns
 * are made orthonormal again before the first has swamped the others. */
static void filter(block *b, size_t degree, double top)
{
    const double most_growth = 1e4, growth = 2 * b->values[0] / top;
    double grown = 1;
    for (size_t i = 0; i < degree; i++) {
        const size_t zero = i % 2 ? degree - 1 - i / 2 : i / 2;
        const double shift = top * (1 + cos(M_PI * ((double)zero + 0.5) / (double)degree)) / 2;
        grown *= 2 * growth;
        const bool due = grown * 2 * growth > most_growth || i + 1 == degree;
        step(b, shift, top, due);
        grown = due ? 1 : grown;
    }
}

/* A degree of the polynomial that damps up to `top` gains this, as a logarithm, on `value`. */
static double gain(double value, double top)
{
    return acosh(2 * value / top - 1);
}

/* Where the filter ends: at the block's last value, and short of the last that is wanted. */
static double edge(const block *b, size_t wanted)
{
    return fmin(b->values[b->Q.cols - 1], 0.995 * b->values[wanted - 1]);
}

static bool is_rounding(const block *b, double value)
{
    return !(value > 1e-14 * ro_operator_trace(b->S));
}

/* Plain steps leave the columns in falling order, and show roughly how fast the values fall. */
static void begin(block *b, size_t wanted)
{
    for (size_t i = 0; i < b->Q.rows * b->Q.cols; i++)
        b->Q.v[i] = ro_random_uniform(b->w) - 0.5;
    ro_operator_apply(b->S, NULL, b->Q, b->SQ, (ro_mat){0}, b->w);
    for (int i = 0; i < PLAIN_STEPS; i++)
        step(b, 0, 1, true);
    ro_mat_column_dots(b->Q, b->SQ, b->values);
    const double top = 0.9 * edge(b, wanted), last = b->values[wanted - 1];
    if (is_rounding(b, top) || b->Q.cols == b->Q.rows)
        return;
    const double lacking = 10 - PLAIN_STEPS * log(last / top); /* as a logarithm */
    filter(b, (size_t)fmin(fmax(ceil(lacking / gain(last, top)), 0), FIRST_DEGREE), top);
}

/* Rayleigh and Ritz: the best vectors within Q, as the rows of V in that basis, and their errors.
 * pairs->U is left with their residuals. */
static ro_status extract(block *b, ro_mat V, ro_ritz *pairs)
{
    ro_arena *a = &b->w->arena;
    RO_ARENA_FRAME(a);
    const size_t k = b->Q.cols, p = pairs->U.cols;
    ro_mat_mul_lower(-1, ro_adj(b->Q), b->SQ, 0, V); /* so that the values fall */
    if (!ro_mat_eigh(V, b->values, a))
        return ro_fail(RO_UNDEFINED, "the variances overflow");
    ro_vec_scale(k, -1, b->values, b->values);
    const ro_mat leading = ro_mat_block(V, 0, 0, p, k), scaled = ro_mat_like(a, leading);
    const ro_mat R = pairs->U;
    ro_mat_scale_rows(b->values, leading, scaled);
    ro_mat_mul(1, b->Q, ro_adj(scaled), 0, R);
    ro_mat_mul(1, b->SQ, ro_adj(leading), -1, R);

    const double outside = k < b->Q.rows ? b->values[k - 1] : -INFINITY;
    ro_mat_column_dots(R, R, pairs->errors);
    pairs->residual = ro_mat_norm(R);
    for (size_t j = 0; j < p; j++)
        pairs->errors[j] = ro_ritz_error(b->values[j], pairs->errors[j], outside);
    ro_vec_copy(p, b->values, pairs->values);
    pairs->next = k > p ? b->values[p] : 0;
    return RO_OK;
}

ro_status ro_subspace_iterate(const ro_operator *S, ro_subspace_goal goal, ro_ritz *pairs,
                              bool *met, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t n = pairs->U.rows, p = pairs->U.cols, k = ro_subspace_columns(n, p);
    const ro_mat Q = ro_mat_take(&w->arena, RO_REAL, n, k);
    const ro_mat V = ro_mat_take(&w->arena, RO_REAL, k, k);
    block b = {S, Q, ro_mat_like(&w->arena, Q), ro_scratch(w, k), 0, w};
    const double trace = ro_operator_trace(S);
    begin(&b, goal.rank);
    for (;;) {
        RO_TRY(extract(&b, V, pairs));
        const double first = b.values[S->samples.deflated.cols], last = b.values[goal.rank - 1];
        double cost = trace;
        for (size_t j = 0; j < p; j++)
            cost -= b.values[j];
        const double error = ro_ritz_measure(goal.rank, pairs->values, pairs->errors, cost, trace);
        const double tol = fmax(goal.tol, pow(1e3 * DBL_EPSILON * b.values[0] / last, 2));
        *met = error <= tol || !(last > goal.range * first) || k == n;
        if (*met)
            break;
        /* An error goes as the square of an angle. A little more is asked for, to spare a round. */
        const double top = fmax(edge(&b, goal.rank), 1e-3 * last);
        const double degree = ceil(log(4 * error / tol) / (2 * gain(last, top)));
        if (!(b.steps + degree / 2 < goal.most_steps))
            break;
        filter(&b, (size_t)fmin(degree, MOST_DEGREE), top);
    }
    ro_mat_mul(1, Q, ro_adj(ro_mat_block(V, 0, 0, p, k)), 0, pairs->U);
    return RO_OK;
}

/* Conjugate gradients, preconditioned by the Cholesky factor of an earlier matrix until a new one
 * is cheaper than the iterations that it would save. Where a factor is out of reach, the
 * preconditioner is the inverse of the diagonal blocks (block Jacobi). */
#include "linalg/sparse/system.h"

#include "base/random.h"
#include "linalg/decompose.h"
#include "linalg/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Just clear of the rounding errors of a factorization. It grows if one fails all the same. */
static const double first_shift = 32 * DBL_EPSILON, shift_growth = 16;

/* Of the sum of the squared shares that the shift has in the eigenvalues of what is factored. */
static const double most_blur = 0.01;

/* Block Jacobi goes first if a factorization takes as long as this many of its iterations. It then
 * gets that long, which at worst doubles the time. Its residual hides a larger error. */
static const double jacobi_first = 2000, jacobi_accuracy = 1e-3;

/* A factor is renewed once this many solves like the last would pay for it, or D has changed by
 * this ratio, after which its residuals no longer measure the error. */
static const double solves_to_come = 3, most_drift = 8;

static ro_status allocate(ro_system *s)
{
    const size_t n = s->H.order + 1;
    double **const vectors[] = {&s->scale,     &s->factored_scale, &s->residual,
                                &s->direction, &s->product,        &s->preconditioned};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        if (!(*vectors[i] = ro_doubles(n)))
            return ro_no_memory();
    if (s->jacobi_left > 0) {
        size_t entries = 1;
        for (size_t j = 0; j < s->H.pattern.nodes; j++)
            entries += ro_node_size(&s->H, j) * ro_node_size(&s->H, j);
        s->jacobi = ro_doubles(entries);
    }
    s->held = calloc(n, sizeof *s->held);
    return s->held && (s->jacobi || s->jacobi_left == 0) ? RO_OK : ro_no_memory();
}

ro_status ro_system_init(ro_system *s, const ro_graph *g)
{
    *s = (ro_system){.place = calloc(g->nodes + 1, sizeof *s->place), .shift = first_shift};
    if (!s->place)
        return ro_no_memory();
    ro_fill fill = {INFINITY, INFINITY};
    if (g->nodes)
        RO_TRY(ro_suitesparse_order(g, s->place, &fill));
    RO_TRY(ro_pattern_init(&s->H.pattern, g, s->place, true));
    RO_TRY(ro_block_matrix_lay_out(&s->H, g, s->place));
    const double time = ro_cholesky_time(fill), entries = (double)s->H.entries;
    s->price = time / (entries + fill.entries);
    s->jacobi_left = time > jacobi_first * entries ? time / entries : 0;
    RO_TRY(allocate(s));
    return isinf(time) ? RO_OK : ro_cholesky_init(&s->cholesky, &s->H, g, s->place, fill);
}

void ro_system_free(ro_system *s)
{
    ro_cholesky_free(&s->cholesky);
    ro_block_matrix_free(&s->H);
    void *const arrays[] = {s->scale,    s->place,     s->held,    s->factored_scale, s->jacobi,
                            s->residual, s->direction, s->product, s->preconditioned};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
}

/* ---- Block Jacobi */

/* Keeps L^-1 for each diagonal block L L^T. */
static ro_status invert_blocks(ro_system *s, double damping)
{
    double *next = s->jacobi;
    for (size_t j = 0; j < s->H.pattern.nodes; j++) {
        const size_t n = ro_node_size(&s->H, j);
        ro_mat block = ro_mat_real(ro_block_at(&s->H, j, j), n, n);
        block.stride = (size_t)s->H.height[j];
        const ro_mat L = ro_mat_real(next, n, n);
        ro_mat_copy(block, L);
        for (size_t k = 0; k < n; k++)
            *ro_mat_at(L, k, k) += (damping + sqrt(DBL_EPSILON)) * s->scale[s->H.start[j] + k];
        if (!ro_mat_cholesky(L))
            return ro_fail(RO_UNDEFINED, "the normal equations are not finite");
        ro_mat_invert_lower(L);
        next += n * n;
    }
    return RO_OK;
}

static void apply_blocks(const ro_system *s, const double *r, double *z)
{
    const double *row = s->jacobi;
    ro_vec_zero(s->H.order, z);
    for (size_t j = 0; j < s->H.pattern.nodes; j++) {
        const size_t n = ro_node_size(&s->H, j), start = s->H.start[j];
        for (size_t k = 0; k < n; k++, row += n) {
            double y = 0;
            for (size_t l = 0; l <= k; l++)
                y += row[l] * r[start + l];
            for (size_t l = 0; l <= k; l++)
                z[start + l] += row[l] * y;
        }
    }
}

/* ---- The factor */

static void draw_signs(const ro_system *s, double *x)
{
    enum { BITS = 32 };
    uint64_t state = ro_random_state(s->factorizations);
    const gsl_rng generator = ro_random_generator(&state);
    unsigned long bits = 0;
    for (size_t k = 0; k < s->H.order; k++) {
        bits = k % BITS ? bits >> 1 : gsl_rng_get(&generator);
        x[k] = 2 * (double)(bits & 1) - 1;
    }
}

/* Entry (k, k) of G = L^-1 (shift D) L^-T is the share of pivot k that is owed to the shift. G is
 * at most I, so where that is near 1 the rest of row k is near 0, and one product shows them all.
 * A solve that skips those pivots holds an unknown still for each direction in H's null space.
 * What else the product holds is from directions that the shift rules, and no pivot shows. */
static ro_status find_null_pivots(ro_system *s, double shift)
{
    const size_t n = s->H.order;
    double *x = s->residual, *y = s->product;
    draw_signs(s, x);
    RO_TRY(ro_cholesky_solve(&s->cholesky, true, x, y));
    ro_vec_combine(RO_TIMES, n, s->scale, y, y);
    RO_TRY(ro_cholesky_solve(&s->cholesky, false, y, s->direction));
    double blur = 0;
    s->singular = false;
    for (size_t k = 0; k < n; k++) {
        const double share = shift * s->direction[k] * x[k];
        s->held[k] = share > 0.5;
        s->singular = s->singular || s->held[k];
        blur += s->held[k] ? 0 : share * share;
    }
    s->blurred = blur > most_blur;
    return RO_OK;
}

static ro_status adopt_factor(ro_system *s, double damping, double shift, bool from_rows)
{
    memset(s->held, false, s->H.order * sizeof *s->held);
    if (damping == 0)
        RO_TRY(find_null_pivots(s, shift));
    ro_vec_copy(s->H.order, s->scale, s->factored_scale);
    s->factored = s->same = true;
    s->from_rows = from_rows;
    s->damping = damping;
    return RO_OK;
}

static ro_status factor_shifted(ro_system *s, double shift)
{
    double *diagonal = s->residual, *shifted = s->product;
    ro_block_matrix_get_diagonal(&s->H, diagonal);
    ro_vec_add(s->H.order, 1, diagonal, shift, s->scale, shifted);
    ro_block_matrix_set_diagonal(&s->H, shifted);
    const ro_status status = ro_cholesky_factor(&s->cholesky);
    ro_block_matrix_set_diagonal(&s->H, diagonal);
    s->factorizations++;
    return status;
}

static ro_status factor(ro_system *s, double damping)
{
    s->factored = false;
    ro_status status = factor_shifted(s, damping + s->shift);
    while (status == RO_UNDEFINED && !s->indefinite && s->shift < 1) {
        s->shift *= shift_growth;
        status = factor_shifted(s, damping + s->shift);
    }
    return status == RO_OK ? adopt_factor(s, damping, s->shift, false) : status;
}

static bool is_current(const ro_system *s, double damping)
{
    return s->factored && s->same && s->damping == damping;
}

static bool has_drifted(const ro_system *s)
{
    bool drifted = false;
    for (size_t k = 0; k < s->H.order; k++)
        drifted |= (s->scale[k] > most_drift * s->factored_scale[k]) |
                   (s->factored_scale[k] > most_drift * s->scale[k]);
    return drifted;
}

/* A null space is held without damping, and not with it. A factor with more damping would hide the
 * soft directions from the residual. */
static bool is_worth_keeping(const ro_system *s, double damping)
{
    return s->factored && s->damping <= most_drift * damping &&
           !(s->singular && damping > 0 && s->damping == 0) &&
           solves_to_come * ((double)s->last_iterations - 1) < s->price && !has_drifted(s);
}

/* ---- Conjugate gradients */

/* Begins z = M^-1 r, and gives r . z; and the same over the held pivots, which z leaves out. */
static ro_status measure_residual(ro_system *s, double *square, double *held)
{
    const size_t n = s->H.order;
    *held = 0;
    if (!s->factored) {
        apply_blocks(s, s->residual, s->preconditioned);
        *square = ro_vec_dot(n, s->residual, s->preconditioned);
        return RO_OK;
    }
    double *y = s->product;
    RO_TRY(ro_cholesky_solve(&s->cholesky, false, s->residual, y));
    for (const bool *k = s->held; (k = memchr(k, true, (size_t)(s->held + n - k))); k++) {
        *held += y[k - s->held] * y[k - s->held];
        y[k - s->held] = 0;
    }
    *square = ro_vec_dot(n, y, y);
    return RO_OK;
}

typedef enum {
    SOLVED,
    TOO_SLOW,
    FLAT,   /* a direction has no curvature that rounding would not explain */
    HELD_UP /* b pulls on the held pivots, so they are no longer those of a null space */
} outcome;

static ro_status iterate(ro_system *s, double damping, double accuracy, double most,
                         const double *b, double *x, outcome *end)
{
    const size_t n = s->H.order;
    double *p = s->direction, *q = s->product, square, held, energy = 0, beta = 0;
    ro_vec_zero(n, x);
    ro_vec_zero(n, p);
    ro_vec_copy(n, b, s->residual);
    RO_TRY(measure_residual(s, &square, &held));
    *end = SOLVED;
    for (s->last_iterations = 0; square > accuracy * accuracy * energy; s->last_iterations++) {
        if ((double)s->last_iterations >= most) {
            *end = TOO_SLOW;
            break;
        }
        if (s->poll)
            RO_TRY(s->poll(s->owner));
        if (s->factored)
            RO_TRY(ro_cholesky_solve(&s->cholesky, true, s->product, s->preconditioned));
        ro_vec_add(n, 1, s->preconditioned, beta, p, p);
        ro_vec_combine(RO_TIMES, n, s->scale, p, q);
        const double length = ro_vec_dot(n, p, q);
        ro_vec_scale(n, damping, q, q);
        ro_kernels.panels->multiply(&s->H, p, q);
        const double curvature = ro_vec_dot(n, p, q), alpha = square / curvature;
        if (curvature < 0 && s->indefinite)
            return ro_fail(RO_UNDEFINED, "the equations are not positive definite");
        if (!(curvature > DBL_EPSILON * length)) {
            *end = FLAT;
            break;
        }
        ro_vec_add(n, 1, x, alpha, p, x);
        ro_vec_add(n, 1, s->residual, -alpha, q, s->residual);
        energy += alpha * square;
        const double old_square = square;
        RO_TRY(measure_residual(s, &square, &held));
        beta = square / old_square;
    }
    s->iterations += s->last_iterations;
    /* In a null space they feel no more than the residual that is left, and its rounding. */
    s->withheld = s->shift * held > square + s->shift * energy ? held : 0;
    if (s->withheld > 0)
        *end = HELD_UP;
    return RO_OK;
}

/* Ends TOO_SLOW once it is time for a factorization. */
static ro_status solve_by_blocks(ro_system *s, double damping, double accuracy, const double *b,
                                 double *x, outcome *end)
{
    const double enough = 10 * (double)s->H.order; /* ten times what exact arithmetic needs */
    RO_TRY(invert_blocks(s, damping));
    RO_TRY(iterate(s, damping, fmax(accuracy * jacobi_accuracy, DBL_EPSILON),
                   fmin(s->jacobi_left, enough), b, x, end));
    s->jacobi_left -= (double)s->last_iterations;
    s->singular = *end != SOLVED;
    if (s->jacobi_left > 0)
        *end = SOLVED;
    return RO_OK;
}

void ro_system_forget(ro_system *s)
{
    s->factored = s->blurred = false;
}

ro_status ro_system_solve(ro_system *s, double damping, double accuracy, const double *b, double *x)
{
    outcome end = TOO_SLOW;
    if (s->jacobi_left > 0) {
        RO_TRY(solve_by_blocks(s, damping, accuracy, b, x, &end));
        if (end == SOLVED)
            return RO_OK;
    }
    if (!is_current(s, damping)) {
        if (is_worth_keeping(s, damping))
            RO_TRY(iterate(s, damping, accuracy, s->price, b, x, &end));
        if (end == SOLVED)
            return RO_OK;
        RO_TRY(factor(s, damping));
    }
    /* Only the directions that the shift stiffens can take more than one iteration. */
    enum { MOST_REFINEMENTS = 50 };
    RO_TRY(iterate(s, damping, accuracy, MOST_REFINEMENTS, b, x, &end));
    s->last_iterations = 1;
    return RO_OK;
}

/* No iterations follow, as their products with H would bring its errors back. */
ro_status ro_system_solve_by_rows(ro_system *s, const ro_system_rows *rows, double damping,
                                  const double *b, double *x)
{
    if (!is_current(s, damping) || !s->from_rows) {
        s->factored = false;
        s->factorizations++;
        RO_TRY(ro_cholesky_factor_rows(&s->cholesky, damping + rows->shift, s->scale, rows->list,
                                       rows->data));
        RO_TRY(adopt_factor(s, damping, rows->shift, true));
    }
    ro_vec_copy(s->H.order, b, s->residual);
    RO_TRY(measure_residual(s, &(double){0}, &s->withheld));
    return ro_cholesky_solve(&s->cholesky, true, s->product, x);
}

/* Positive matrices whose rows and columns sum to 1, under Fisher's metric.
 *
 * Projecting and balancing both solve with the Laplacian diag(X^T 1) - X^T X, which says how the
 * column sums answer a scaling of the columns. A point's factors are the inverse of its Cholesky
 * factor. */
#include "manifolds/positive/positive.h"

enum { MOST_SWEEPS = 50, MOST_NEWTON_STEPS = 200 };

/* The diagonal is summed from the other entries, which keeps its digits near a permutation. A
 * multiple of 1 1^T fills the null space, and a shift by the rounding error any other. */
static bool factor_laplacian(ro_mat X, ro_mat T)
{
    const size_t n = X.rows;
    ro_mat_gram_lower(-1, X, 0, T);
    ro_mat_mirror(T);
    for (size_t i = 0; i < n; i++) {
        *ro_mat_at(T, i, i) = 0;
        *ro_mat_at(T, i, i) = -ro_sum_terms(n, ro_mat_at(T, i, 0));
    }
    const double trace = fmax(ro_mat_trace(T), 1e-280);
    for (size_t i = 0; i < n * n; i++)
        T.v[i] += trace / (double)(n * n);
    ro_mat_shift(T, 4 * DBL_EPSILON * trace);
    if (!ro_mat_cholesky(T))
        return false;
    ro_mat_invert_lower(T);
    return true;
}

static void solve_laplacian(ro_mat T, double *b, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat B = ro_mat_real(b, T.rows, 1);
    ro_mat_mul(1, ro_adj(T), ro_mat_product(a, T, B), 0, B);
}

static void sum_columns(ro_mat A, double *sums)
{
    ro_vec_zero(A.cols, sums);
    for (size_t i = 0; i < A.rows; i++)
        ro_vec_add(A.cols, 1, sums, 1, ro_mat_at(A, i, 0), sums);
}

static ro_status factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w)
{
    RO_TRY(ro_positive_factor(m, x, NULL, w));
    return ro_factored(factor_laplacian(ro_shaped(m, x), ro_shaped(m, factors)));
}

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    const ro_mat X = ro_matrix(x);
    double *sums = ro_scratch(w, X.cols);
    sum_columns(X, sums);
    for (size_t i = 0; i < X.rows; i++) {
        RO_TRY(ro_check_unit_sum(ro_sum_terms(X.cols, ro_mat_at(X, i, 0)), "row", i));
        RO_TRY(ro_check_unit_sum(sums[i], "column", i));
    }
    return RO_OK;
}

/* Each row of U loses the multiple of X's row that leaves it a sum of 0. Where one entry of X
 * dominates, that of U is set from the others, or its rounding error would drown them. */
static void centre_rows(ro_mat X, ro_mat U)
{
    for (size_t i = 0; i < X.rows; i++) {
        const double *x = ro_mat_at(X, i, 0);
        double *u = ro_mat_at(U, i, 0);
        ro_vec_add(X.cols, 1, u, -ro_sum_terms(X.cols, u), x, u);
        for (size_t j = 0; j < X.cols; j++)
            if (x[j] > 0.5) {
                u[j] = 0;
                u[j] = -ro_sum_terms(X.cols, u);
            }
    }
}

/* Z_ij - (a_i + b_j) X_ij, with the a and b that make all sums 0. */
static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    const ro_mat X = ro_matrix(x), U = ro_at(x, u);
    double *b = ro_scratch(w, X.cols);
    ro_flat_project(x, z, u, w);
    centre_rows(X, U);
    sum_columns(U, b);
    solve_laplacian(ro_at(x, x->factors), b, &w->arena);
    for (size_t i = 0; i < X.rows; i++)
        for (size_t j = 0; j < X.cols; j++)
            *ro_mat_at(U, i, j) -= b[j] * *ro_mat_at(X, i, j);
    centre_rows(X, U);
}

/* Scales the columns, and then the rows to sums of 1. `misses` becomes the column sums less 1.
 * Returns the largest of them. */
static double rescale(ro_mat Y, const double *scales, double *misses)
{
    ro_mat_scale_cols(Y, scales, Y);
    for (size_t i = 0; i < Y.rows; i++) {
        double *row = ro_mat_at(Y, i, 0);
        ro_vec_scale(Y.cols, 1 / ro_sum_terms(Y.cols, row), row, row);
    }
    sum_columns(Y, misses);
    double worst = 0;
    for (size_t j = 0; j < Y.cols; j++)
        worst = fmax(worst, fabs(misses[j] -= 1));
    return worst;
}

/* Sinkhorn's sweeps, which stall near a permutation, and then Newton's steps, each changing no
 * scale by more than a factor of e. */
ro_status ro_balance(ro_mat Y, ro_arena *a)
{
    const size_t n = Y.rows;
    const ro_mat T = ro_mat_like(a, Y);
    double *scales = ro_arena_take(a, n), *misses = ro_arena_take(a, n);
    for (size_t j = 0; j < n; j++)
        scales[j] = 1;
    for (int step = 0; step < MOST_SWEEPS + MOST_NEWTON_STEPS; step++) {
        if (rescale(Y, scales, misses) <= (4 + sqrt((double)n)) * DBL_EPSILON)
            return RO_OK;
        if (step < MOST_SWEEPS) {
            sum_columns(Y, scales);
            for (size_t j = 0; j < n; j++)
                scales[j] = 1 / scales[j];
        } else if (factor_laplacian(Y, T)) {
            solve_laplacian(T, misses, a);
            const double damping = 1 + ro_vec_norm(n, misses);
            for (size_t j = 0; j < n; j++)
                scales[j] = exp(-misses[j] / damping);
        } else {
            break;
        }
    }
    return ro_fail(RO_UNDEFINED, "the step is too long: its end cannot be balanced");
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    for (size_t i = 0; i < m->sizes.point_size; i++)
        x[i] = exp(2 * ro_random_uniform(w));
    return ro_balance(ro_shaped(m, x), &w->arena);
}

static ro_status project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    RO_TRY(ro_positive_project_point(m, z, x, w));
    return ro_balance(ro_shaped(m, x), &w->arena);
}

static ro_status retract(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    ro_fisher_step(x, u, y);
    return ro_balance(ro_at(x, y), &w->arena);
}

ro_status ro_doubly_stochastic_create(ro_manifold **m, size_t n, const char *options)
{
    const ro_shape s = {RO_REAL, n, n};
    RO_TRY(ro_shape_begin(m, &s, NULL, options, NULL));
    ro_manifold_ops ops = ro_fisher_operations();
    ops.name = "doubly-stochastic";
    ops.contains = contains;
    ops.random_point = random_point;
    ops.project = project;
    ops.retract = retract;
    ops.project_point = project_point;
    ops.factor = factor;
    ops.layouts = ro_matrix_layouts;
    const ro_manifold_sizes sizes = {(n - 1) * (n - 1), n * n, .factors_size = n * n,
                                     .scratch_size = n * n + 4 * (n + RO_ARENA_ALIGNMENT)};
    RO_TRY(ro_manifold_create(m, &ops, &sizes, &s, sizeof s));
    (*m)->stand_ins = &ro_doubly_stochastic_stand_ins;
    return RO_OK;
}

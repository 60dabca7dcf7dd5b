/* The factorizations multiply back, for both fields. */
#include "base/parallel.h"
#include "linalg/decompose.h"
#include "linalg/solve.h"
#include "support/checks.h"

#include <sys/mman.h>
#include <unistd.h>

static ro_mat random_matrix(ro_field field, size_t rows, size_t cols)
{
    return ro_mat_view(field, gaussians(field * rows * cols), rows, cols);
}

static ro_mat copy(ro_mat A)
{
    const ro_mat out = random_matrix(A.field, ro_mat_rows(A), ro_mat_cols(A));
    ro_mat_copy(A, out);
    return out;
}

static ro_mat times(ro_mat A, ro_mat B)
{
    const ro_mat out = random_matrix(A.field, ro_mat_rows(A), ro_mat_cols(B));
    ro_mat_mul(1, A, B, 0, out);
    return out;
}

static double distance(ro_mat A, ro_mat B)
{
    return relative_error(A.field * A.rows * A.cols, A.v, B.v);
}

static double from_identity(ro_mat A)
{
    const ro_mat identity = copy(A);
    ro_mat_identity(identity);
    return distance(A, identity);
}

static void check_factorizations(ro_field field, size_t rows, size_t cols)
{
    ro_arena a;
    cr_assert(ro_arena_init(&a, ro_mat_scratch(field, rows, cols)));
    const ro_mat A = random_matrix(field, rows, cols), G = random_matrix(field, cols, cols);
    double *values = doubles(cols);
    ro_mat_gram(A, G);
    cr_assert_leq(distance(G, times(ro_adj(A), A)), 1e-14);

    const ro_mat Q = copy(A), R = copy(G), cheap = copy(A);
    ro_mat_qr(Q, R, &a);
    cr_assert(distance(times(Q, R), A) < 1e-14 && from_identity(times(ro_adj(Q), Q)) < 1e-14);
    cr_assert(ro_mat_qf(cheap, &a) && distance(cheap, Q) < 1e-12);

    const ro_mat L = copy(G);
    cr_assert(ro_mat_cholesky(L) && distance(copy(ro_adj(L)), R) < 1e-11);
    const ro_mat inverse = copy(L), white = copy(G);
    ro_mat_invert_lower(inverse);
    ro_mat_lower_congruence(inverse, G, white, &a);
    cr_assert_leq(from_identity(white), 1e-10);

    const ro_mat V = copy(G), U = copy(A);
    cr_assert(ro_mat_eigh(V, values, &a));
    ro_mat_compose(V, values, white, &a);
    cr_assert_leq(distance(white, G), 1e-13);
    cr_assert(ro_mat_svd(copy(A), U, values, V, &a));
    ro_mat_scale_cols(U, values, U);
    cr_assert_leq(distance(times(U, V), A), 1e-13);
    cr_assert_eq(a.used, 0);
    ro_arena_free(&a);
}

Test(decompose, both_fields_at_many_shapes)
{
    static const size_t shapes[][2] = {{1, 1},    {4, 4},   {9, 1},    {20, 3},
                                       {300, 10}, {90, 50}, {150, 110}};
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        check_factorizations(RO_REAL, shapes[i][0], shapes[i][1]);
        check_factorizations(RO_COMPLEX, shapes[i][0], shapes[i][1]);
    }
}

/* Hilbert's matrix, shifted to a condition of 1e13. */
static void check_alone(void *context, size_t item, size_t thread)
{
    (void)context, (void)thread;
    enum { N = 100 };
    const ro_field field = item ? RO_COMPLEX : RO_REAL;
    check_factorizations(field, 150, 110);
    const ro_mat A = ro_mat_view(field, doubles(field * (size_t)N * N), N, N);
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++)
            *ro_mat_at(A, i, j) = 1 / (double)(i + j + 1) + (i == j ? 1e-13 : 0);
    const ro_mat L = copy(A);
    cr_assert(ro_mat_cholesky(L));
    cr_assert_leq(distance(times(L, ro_adj(L)), A), 1e-15);
}

Test(decompose, on_our_kernels_inside_a_parallel_loop)
{
    ro_parallel_for(2, 1, check_alone, NULL);
}

/* A matrix that ends where an unreadable page begins. */
static ro_mat at_a_cliff(ro_mat A)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), size = A.rows * A.cols * A.field;
    const size_t bytes = (size * sizeof(double) / page + 1) * page;
    char *block =
        mmap(NULL, bytes + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_eq(mprotect(block + bytes, page, PROT_NONE), 0);
    const ro_mat out = ro_mat_view(A.field, (double *)(block + bytes) - size, A.rows, A.cols);
    ro_mat_copy(A, out);
    return out;
}

Test(decompose, nothing_reads_past_a_complex_matrix)
{
    for (size_t n = 1; n < 60; n += 1 + n / 8) {
        ro_arena a;
        cr_assert(ro_arena_init(&a, ro_mat_scratch(RO_COMPLEX, 3 * n, n)));
        const ro_mat A = random_matrix(RO_COMPLEX, 3 * n, n), G = times(ro_adj(A), A);
        const ro_mat L = at_a_cliff(G);
        cr_assert(ro_mat_svd(at_a_cliff(A), at_a_cliff(A), doubles(n), at_a_cliff(G), &a));
        cr_assert(ro_mat_eigh(at_a_cliff(G), doubles(n), &a) && ro_mat_cholesky(L));
        ro_mat_invert_lower(L);
        cr_assert(ro_mat_invert(at_a_cliff(G), &a) && a.most_spilled == 0);
        ro_arena_free(&a);
    }
}

Test(decompose, qf_is_orthonormal_at_any_condition)
{
    ro_arena a = {0};
    for (int digits = 0; digits <= 20; digits++) {
        const ro_mat A = random_matrix(RO_REAL, 60, 12);
        ro_mat_mul(pow(10, digits), random_matrix(RO_REAL, 60, 1), random_matrix(RO_REAL, 1, 12), 1,
                   A);
        cr_assert(ro_mat_qf(A, &a));
        cr_assert_leq(from_identity(times(ro_adj(A), A)), 1e-14, "%d digits", digits);
    }
}

Test(decompose, cholesky_refuses_nan_at_any_order)
{
    for (size_t n = 2; n < 200; n *= 3) {
        const ro_mat A = random_matrix(RO_REAL, n, n);
        ro_mat_identity(A);
        *ro_mat_at(A, n - 1, 0) = NAN;
        cr_assert_not(ro_mat_cholesky(A));
    }
}

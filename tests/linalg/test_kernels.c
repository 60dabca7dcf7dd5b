/* Each kernel set that this processor runs, against LAPACK and the definitions. */
#include "linalg/decompose.h"
#include "linalg/vector.h"
#include "support/checks.h"

#define FOR_EVERY_SET()                                                                            \
    for (size_t set_ = 0; ro_kernel_set_at(set_) && (ro_kernels = *ro_kernel_set_at(set_)).name;   \
         set_++)

static ro_mat operand(const double *values, size_t rows, size_t cols, bool adjoint)
{
    return adjoint ? ro_adj(ro_mat_real(transposed(rows, cols, values), cols, rows))
                   : ro_mat_real(values, rows, cols);
}

static void check_product(size_t m, size_t k, size_t n, unsigned adjoints)
{
    const double *a = gaussians(m * k), *b = gaussians(k * n);
    double *want = plain_product(m, k, n, a, b), *c = gaussians(m * n);
    for (size_t e = 0; e < m * n; e++)
        want[e] = 2 * want[e] - 3 * c[e];
    ro_mat_mul(2, operand(a, m, k, adjoints & 1), operand(b, k, n, adjoints & 2), -3,
               ro_mat_real(c, m, n));
    cr_assert_leq(relative_error(m * n, c, want), 1e-13, "%s %zu %zu %zu", ro_kernels.name, m, k,
                  n);
}

Test(kernels, products_of_every_shape)
{
    static const size_t sizes[] = {1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 16, 17, 22, 29, 70};
    FOR_EVERY_SET ()
        for (size_t i = 0; i < LENGTH(sizes); i++)
            for (size_t j = 0; j < LENGTH(sizes); j++)
                for (unsigned adjoints = 0; adjoints < 4; adjoints++)
                    check_product(sizes[i], sizes[(i + 2 * j) % LENGTH(sizes)], sizes[j], adjoints);
}

/* These cross the edges of panels and blocks, and are split over threads. */
Test(kernels, large_products)
{
    static const size_t shapes[][3] = {{370, 270, 41}, {3, 700, 67}, {401, 9, 330}, {130, 300, 1},
                                       {1, 300, 1},    {300, 1, 1},  {97, 131, 100}};
    FOR_EVERY_SET ()
        for (size_t i = 0; i < LENGTH(shapes); i++)
            for (unsigned adjoints = 0; adjoints < 4; adjoints++)
                check_product(shapes[i][0], shapes[i][1], shapes[i][2], adjoints);
}

static void check_triangular(size_t n, size_t other, bool adjoint)
{
    ro_arena arena = {0};
    double *stored = gaussians(n * n), *b = gaussians(n * other), *c = copy_of(n * other, b);
    for (size_t e = 0; e < n * n; e++)
        stored[e] *= e % n <= e / n;
    const double *l = adjoint ? transposed(n, n, stored) : stored;
    const ro_mat L = adjoint ? ro_adj(ro_mat_real(stored, n, n)) : ro_mat_real(stored, n, n);
    const double *left = plain_product(n, n, other, l, b), *right = plain_product(other, n, n, b, l);
    const double *a = plain_product(n, other, n, b, transposed(n, other, b));
    double *out = doubles(n * n);
    ro_mat_gram(ro_adj(ro_mat_real(b, n, other)), ro_mat_real(out, n, n));
    cr_assert_leq(relative_error(n * n, out, a), 1e-13);
    ro_mat_lower_congruence(L, ro_mat_real(a, n, n), ro_mat_real(out, n, n), &arena);
    const double *congruent = plain_product(n, other, n, left, transposed(n, other, left));
    cr_assert_leq(relative_error(n * n, out, congruent), 1e-13, "%s %zu", ro_kernels.name, n);
    ro_mat_lower_left(L, ro_mat_real(b, n, other), &arena);
    cr_assert_leq(relative_error(n * other, b, left), 1e-13, "%s %zu", ro_kernels.name, n);
    ro_mat_lower_right(ro_mat_real(c, other, n), L, &arena);
    cr_assert_leq(relative_error(n * other, c, right), 1e-13, "%s %zu", ro_kernels.name, n);
}

Test(kernels, triangular_and_symmetric_products)
{
    static const size_t shapes[][2] = {{1, 70}, {3, 5}, {13, 1}, {33, 9}, {70, 500}, {277, 50}};
    FOR_EVERY_SET ()
        for (size_t i = 0; i < 2 * LENGTH(shapes); i++)
            check_triangular(shapes[i / 2][0], shapes[i / 2][1], i % 2);
}

Test(kernels, norms_neither_overflow_nor_underflow)
{
    cr_assert_float_eq(ro_vec_norm(2, (double[]){3e200, 4e200}) / 5e200, 1, 1e-15);
    cr_assert_float_eq(ro_vec_norm(2, (double[]){3e-200, 4e-200}) / 5e-200, 1, 1e-15);
    cr_assert(ro_vec_finite(2, (double[]){1e308, -1e308}) && !ro_vec_finite(2, (double[]){0, NAN}));
}

enum { GRADED, CLUSTERED, REPEATED, DIAGONAL, BLOCKS, WILKINSON, HUGE_SCALE, TINY_SCALE, KINDS };

/* Positive definite, and hard for an eigensolver in its own way. */
static double *hard_matrix(size_t n, size_t kind)
{
    double *spectrum = gaussians(n);
    for (size_t i = 0; i < n; i++)
        spectrum[i] = kind == GRADED      ? pow(1e-4, (double)i / (double)n)
                      : kind == CLUSTERED ? 2 + 1e-13 * spectrum[i]
                      : kind == REPEATED  ? (double)(1 + i % 2)
                                          : exp(spectrum[i]);
    double *a = with_spectrum(n, spectrum);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            double *entry = &a[i * n + j];
            if ((kind == DIAGONAL && i != j) || (kind == BLOCKS && i / 3 != j / 3))
                *entry = 0;
            if (kind == WILKINSON)
                *entry =
                    i == j ? 3 + fabs((double)i - (double)(n - 1) / 2) : i == j + 1 || j == i + 1;
            *entry *= kind == HUGE_SCALE ? 1e250 : kind == TINY_SCALE ? 1e-250 : 1;
        }
    return a;
}

static const size_t orders[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 21, 40};

Test(kernels, the_small_eigensolver)
{
    ro_arena arena = {0};
    FOR_EVERY_SET ()
        for (size_t i = 0; i < LENGTH(orders); i++)
            for (size_t kind = 0; kind < KINDS; kind++) {
                const size_t n = orders[i];
                const double *a = hard_matrix(n, kind);
                const ro_mat V = ro_mat_real(copy_of(n * n, a), n, n);
                double *values = doubles(n), *again = doubles(n * n);
                cr_assert(ro_mat_eigh(V, values, &arena));
                cr_assert_leq(relative_error(n, values, lapack_eigenvalues(n, a)), 1e-14);
                ro_mat_compose(V, values, ro_mat_real(again, n, n), &arena);
                cr_assert_leq(relative_error(n * n, again, a), 2e-14, "n = %zu, kind %zu", n, kind);
            }
    cr_assert_not(ro_mat_eigh(ro_mat_real((double[]){1, NAN, NAN, 1}, 2, 2), doubles(2), &arena));
}

/* Different kinds share a pack, so that its lanes deflate at different times. */
static void check_logarithms(const ro_pack_kernels *k, size_t n, size_t first_kind)
{
    ro_arena arena = {0};
    const size_t size = n * n * k->lanes;
    double *packed = ro_arena_take(&arena, size), *identity = ro_arena_take(&arena, size);
    double *vectors = ro_arena_take(&arena, size), *sum = ro_arena_take(&arena, size);
    double *logs = ro_arena_take(&arena, n * k->lanes), *squares = ro_arena_take(&arena, k->lanes);
    const double *matrices[RO_MOST_LANES];
    double weights[RO_MOST_LANES];
    for (size_t l = 0; l < k->lanes; l++) {
        matrices[l] = hard_matrix(n, (first_kind + l) % KINDS);
        weights[l] = 1;
        squares[l] = 0;
    }
    for (size_t e = 0; e < size; e++) {
        identity[e] = e / k->lanes % (n + 1) == 0;
        sum[e] = 0;
    }
    k->pack(n, matrices, packed);
    cr_assert_eq(k->relate(n, packed, identity, identity, logs, vectors, &arena), 0);
    k->add_logs(n, weights, logs, vectors, squares, sum, &arena);
    for (size_t l = 0; l < k->lanes; l++) {
        const double *want = lapack_function(n, matrices[l], log);
        for (size_t e = 0; e < n * n; e++)
            if (e % n <= e / n)
                cr_assert_float_eq(sum[e * k->lanes + l], want[e], 1e-11, "n = %zu, kind %zu", n,
                                   (first_kind + l) % KINDS);
    }
    ro_arena_free(&arena);
}

Test(kernels, logarithms_in_lanes)
{
    FOR_EVERY_SET ()
        for (size_t i = 0; i < LENGTH(orders); i++)
            for (size_t kind = 0; kind < KINDS; kind++) {
                check_logarithms(ro_kernels.wide, orders[i], kind);
                check_logarithms(ro_kernels.single, orders[i], kind);
            }
}

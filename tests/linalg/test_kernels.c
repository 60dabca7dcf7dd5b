/* Each kernel set that this processor runs, against LAPACK and the definitions. */
#include "base/parallel.h"
#include "linalg/blas.h"
#include "linalg/decompose.h"
#include "linalg/eigen.h"
#include "linalg/packs/choose.h"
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
    static const size_t shapes[][3] = {
        {370, 270, 41}, {3, 700, 67},    {401, 9, 330}, {130, 300, 1}, {1, 300, 1}, {300, 1, 1},
        {97, 131, 100}, {270, 260, 250}, {41, 5, 5},    {41, 6, 6},    {41, 7, 7}};
    FOR_EVERY_SET ()
        for (size_t i = 0; i < LENGTH(shapes); i++)
            for (unsigned adjoints = 0; adjoints < 4; adjoints++)
                check_product(shapes[i][0], shapes[i][1], shapes[i][2], adjoints);
}

static ro_mat random_operand(ro_field field, size_t rows, size_t cols, bool adjoint)
{
    const double *values = gaussians(field * rows * cols);
    return adjoint ? ro_adj(ro_mat_view(field, values, cols, rows))
                   : ro_mat_view(field, values, rows, cols);
}

static void check_against_blas(void *context, size_t item, size_t thread)
{
    (void)context, (void)thread;
    const ro_field field = item & 4 ? RO_COMPLEX : RO_REAL;
    const bool lower = item & 8;
    const size_t m = 67, k = 45, n = lower ? m : item & 16 ? 1 : 33, size = field * m * n;
    const ro_mat A = random_operand(field, m, k, item & 1),
                 B = random_operand(field, k, n, item & 2);
    const ro_mat want = random_operand(field, m, n, false);
    const ro_mat got = ro_mat_view(field, copy_of(size, want.v), m, n);
    ro_blas_gemm(2, A, B, -3, want);
    ro_mat_multiply(2, &A, &B, -3, &got, lower);
    if (lower) {
        ro_mat_mirror(want);
        ro_mat_mirror(got);
    }
    cr_assert_leq(relative_error(size, got.v, want.v), 1e-14, "case %zu", item);
}

/* The items of a loop keep to our kernels for what the BLAS would take elsewhere. */
Test(kernels, complex_and_vector_products_without_the_blas)
{
    FOR_EVERY_SET ()
        ro_parallel_for(24, 1, check_against_blas, NULL);
}

static void check_triangular(size_t n, size_t other, bool adjoint)
{
    ro_arena arena = {0};
    double *stored = gaussians(n * n), *b = gaussians(n * other), *c = copy_of(n * other, b);
    for (size_t e = 0; e < n * n; e++)
        stored[e] *= e % n <= e / n;
    const double *l = adjoint ? transposed(n, n, stored) : stored;
    const ro_mat L = adjoint ? ro_adj(ro_mat_real(stored, n, n)) : ro_mat_real(stored, n, n);
    const double *left = plain_product(n, n, other, l, b),
                 *right = plain_product(other, n, n, b, l);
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

static void check_eigen(bool (*eigh)(ro_mat, double *, ro_arena *), size_t n, const double *a)
{
    ro_arena arena = {0};
    const ro_mat V = ro_mat_real(copy_of(n * n, a), n, n),
                 again = ro_mat_real(doubles(n * n), n, n);
    double *values = doubles(n);
    cr_assert(eigh(V, values, &arena));
    cr_assert_leq(relative_error(n, values, lapack_eigenvalues(n, a)), 1e-14);
    ro_mat_compose(V, values, again, &arena);
    cr_assert_leq(relative_error(n * n, again.v, a), 2e-14, "%s, n = %zu", ro_kernels.name, n);
    ro_mat_gram(V, again);
    ro_mat_shift(again, -1);
    cr_assert_leq(ro_mat_norm(again), 1e-15 * (double)(n + 2), "%s, n = %zu", ro_kernels.name, n);
}

Test(kernels, the_small_eigensolver)
{
    ro_arena arena = {0};
    FOR_EVERY_SET ()
        for (size_t i = 0; i < LENGTH(orders); i++)
            for (size_t kind = 0; kind < KINDS; kind++)
                check_eigen(ro_mat_eigh, orders[i], hard_matrix(orders[i], kind));
    cr_assert_not(ro_mat_eigh(ro_mat_real((double[]){1, NAN, NAN, 1}, 2, 2), doubles(2), &arena));
}

static bool in_lanes(ro_mat A, double *values, ro_arena *a)
{
    return ro_mat_eigen_by_bisection(A, values, true, a);
}

/* Pairs of values at every distance cross from twisted factorizations to LAPACK. */
Test(kernels, the_eigensolver_in_lanes)
{
    static const size_t sizes[] = {2, 3, 8, 15, 16, 17, 33, 41, 72};
    FOR_EVERY_SET () {
        for (size_t i = 0; i < LENGTH(sizes); i++)
            for (size_t kind = 0; kind < KINDS; kind++)
                check_eigen(in_lanes, sizes[i], hard_matrix(sizes[i], kind));
        for (int digits = 1; digits < 18; digits++) {
            double *spectrum = gaussians(30);
            for (size_t i = 1; i < 30; i += 2)
                spectrum[i] = spectrum[i - 1] + pow(10, -digits);
            check_eigen(in_lanes, 30, with_spectrum(30, spectrum));
        }
        double *values = doubles(20), *zero = doubles(400), *spoilt = hard_matrix(20, GRADED);
        ro_vec_zero(400, zero);
        spoilt[21] = NAN;
        cr_assert(in_lanes(ro_mat_real(zero, 20, 20), values, &(ro_arena){0}));
        cr_assert(ro_vec_within(20, values, 0, 0));
        cr_assert_not(in_lanes(ro_mat_real(spoilt, 20, 20), values, &(ro_arena){0}));
    }
}

/* An order at which the reduction is cut into pieces, and a count that ends within a vector. */
Test(kernels, leading_eigenpairs_on_any_threads)
{
    enum { N = 267, P = 13, SIZE = N * P };
    const ro_mat A = ro_mat_real(gaussians((size_t)N * N), N, N);
    ro_mat_sym(A);
    const double *want = lapack_eigenvalues(N, A.v);
    double values[P + 1], *z[] = {doubles(SIZE), doubles(SIZE)};
    FOR_EVERY_SET () {
        for (size_t threads = 1; threads <= 2; threads++) {
            RO_THREAD_LIMIT(threads);
            cr_assert(ro_mat_leading_eigenpairs(A, P + 1, values, ro_mat_real(z[threads - 1], N, P),
                                                &(ro_arena){0}));
        }
        cr_assert(ro_vec_equal(SIZE, z[0], z[1]));
        cr_assert_float_eq(values[P], want[N - 1 - P], 1e-12);
        cr_assert_float_eq(ro_vec_dot(SIZE, z[0], z[0]), P, 1e-13);
        const double *image = plain_product(N, N, P, A.v, z[0]);
        for (size_t e = 0; e < SIZE; e++)
            cr_assert_float_eq(image[e], want[N - 1 - e % P] * z[0][e], 1e-12);
    }
}

Test(kernels, a_graded_diagonal_keeps_its_small_eigenvalues)
{
    enum { N = 64 };
    const ro_mat A = ro_mat_real(doubles((size_t)N * N), N, N);
    double *values = doubles(N);
    for (size_t i = 0; i < N; i++)
        *ro_mat_at(A, i, i) = pow(1.6, (double)i);
    cr_assert(ro_mat_eigh(A, values, &(ro_arena){0}));
    for (size_t i = 0; i < N; i++)
        cr_assert_float_eq(values[i] / pow(1.6, (double)i), 1, 1e-13);
}

Test(kernels, transposes_and_rows)
{
    FOR_EVERY_SET ()
        for (size_t n = 1; n < 20; n++) {
            const size_t rows = 23 - n;
            double *a = gaussians(n * n), *at = transposed(n, n, a), *out = doubles(n * n);
            for (int sign = -1; sign < 2; sign += 2) {
                (sign > 0 ? ro_mat_sym_of : ro_mat_skew_of)(ro_mat_real(a, n, n),
                                                            ro_mat_real(out, n, n));
                for (size_t e = 0; e < n * n; e++)
                    cr_assert_eq(out[e], (a[e] + sign * at[e]) / 2);
            }
            double *x = gaussians(rows * n), *y = gaussians(rows * n), *z = copy_of(rows * n, x);
            double *dots = doubles(rows), *s = gaussians(rows), *t = gaussians(rows);
            ro_rows_dot(rows, n, x, y, n, dots);
            ro_rows_add(rows, n, s, z, t, y, z);
            for (size_t e = 0; e < rows * n; e++) {
                cr_assert_float_eq(z[e], s[e / n] * x[e] + t[e / n] * y[e], 1e-14);
                dots[e / n] -= x[e] * y[e];
            }
            cr_assert(ro_vec_within(rows, dots, -1e-14, 1e-14));
        }
}

Test(kernels, long_vectors_have_the_same_bits_on_any_threads)
{
    const size_t n = RO_LONG_VECTOR + 13;
    const double *x = gaussians(n), *y = gaussians(n);
    double *sum = doubles(n), dots[3];
    long double want = 0;
    for (size_t i = 0; i < n; i++)
        want += (long double)x[i] * y[i];
    for (size_t way = 0; way < 3; way++) {
        RO_THREAD_LIMIT(way + 1);
        dots[way] = ro_vec_dot(n, x, y);
        ro_vec_copy(n, x, sum);
        ro_vec_add(n, 2, sum, -1, y, sum);
        for (size_t i = 0; i < n; i++)
            sum[i] -= 2 * x[i] - y[i];
        cr_assert_eq(ro_vec_norm(n, sum), 0);
        cr_assert_eq(dots[way], dots[0]);
    }
    cr_assert_float_eq(dots[0], (double)want, 1e-11);
}

/* Pairs of values at distances from the tied to the well separated. */
static double *paired_matrix(size_t n, int digits)
{
    double *spectrum = doubles(n);
    for (size_t i = 0; i < n; i++)
        spectrum[i] = i % 2 ? spectrum[i - 1] + pow(10, -digits) : 0.5 + (double)i / (double)n;
    return with_spectrum(n, spectrum);
}

/* Different kinds share a pack, so that its lanes deflate at different times. The kinds after the
 * hard ones fill a pack, as one tie would send it all to the QR iteration. */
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
        matrices[l] = first_kind < KINDS ? hard_matrix(n, (first_kind + l) % KINDS)
                                         : paired_matrix(n, 2 * (int)(first_kind - KINDS + 1));
        weights[l] = 1;
        squares[l] = 0;
    }
    for (size_t e = 0; e < size; e++) {
        identity[e] = e / k->lanes % (n + 1) == 0;
        sum[e] = 0;
    }
    k->gather(n * n, matrices, packed);
    k->symmetrize(n, packed);
    const ro_pencils e = {n, 1, packed, identity, identity, RO_TRUSTED_CONDITION, logs, vectors};
    cr_assert_eq(k->generalized_eigen(&e, &arena), 0);
    k->add_composed(n, weights, logs, vectors, squares, sum, &arena);
    for (size_t l = 0; l < k->lanes; l++) {
        const double *want = lapack_function(n, matrices[l], log);
        for (size_t e = 0; e < n * n; e++)
            if (e % n <= e / n)
                cr_assert_float_eq(sum[e * k->lanes + l], want[e],
                                   first_kind < KINDS ? 1e-11 : 1e-13, "n = %zu, kind %zu", n,
                                   first_kind);
    }
    ro_arena_free(&arena);
}

Test(kernels, logarithms_in_lanes)
{
    FOR_EVERY_SET ()
        for (size_t i = 0; i < LENGTH(orders); i++)
            for (size_t kind = 0; kind < KINDS + 4; kind++) {
                check_logarithms(ro_kernels.wide, orders[i], kind);
                check_logarithms(&ro_single, orders[i], kind);
            }
}

/* Three packs, so that the floats have a full pair and an odd one. */
static void check_rough_hessian(const ro_pack_kernels *k, size_t parts, size_t n)
{
    enum { PACKS = 3 };
    ro_arena arena = {0};
    const size_t size = parts * n * n * k->lanes, total = (2 * PACKS + 4) * size;
    double *exact = ro_arena_take(&arena, total), *rough = exact + size, *e = rough + size;
    ro_vec_copy(total, gaussians(total), exact);
    ro_vec_zero(2 * size, exact);
    ro_vec_copy(size, e, e + size);
    double *vectors = e + 2 * size, *curvatures = vectors + PACKS * size;
    k->add_hessian(n, PACKS, curvatures, vectors, e, exact, &arena);
    k->narrow(size / k->lanes, 2, e);
    k->narrow(size / k->lanes, PACKS, vectors);
    k->narrow(n * (n - 1) / 2, PACKS, curvatures);
    k->add_rough_hessian(n, PACKS, curvatures, vectors, e, rough, &arena);
    double *want = doubles(size), *got = doubles(size);
    k->mirror(n, exact);
    k->mirror(n, rough);
    k->fold(size / k->lanes, exact, want);
    k->fold(size / k->lanes, rough, got);
    cr_assert_leq(relative_error(size, got, want), 1e-6, "%s, n = %zu", ro_kernels.name, n);
    ro_arena_free(&arena);
}

Test(kernels, the_hessian_in_floats)
{
    FOR_EVERY_SET ()
        for (size_t i = 1; i < LENGTH(orders) - 1; i++) {
            check_rough_hessian(ro_kernels.wide, 1, orders[i]);
            check_rough_hessian(ro_kernels.complex_wide, 2, orders[i]);
        }
}

Test(kernels, curvatures_of_near_and_far_eigenvalues)
{
    for (int power = 1; power > -9; power--) {
        const double d = pow(3, power);
        double k;
        ro_single.curvatures(2, &(double){2}, (double[]){1, 1 + 2 * d}, &k, &(ro_arena){0});
        cr_assert_float_eq(k, 2 * (d / tanh(d) - 1), 1e-13);
    }
}

/* Sparse matrices of blocks against the same matrices, dense. */
#include "config.h"

#include "linalg/sparse/system.h"
#include "support/checks.h"

enum { NODES = 40, EDGES = 110 };

typedef struct {
    int sizes[NODES], ends[2 * EDGES];
    ro_graph graph;
    ro_system system;
    size_t order;
    double *dense;
} fixture;

/* H = J^T J, with as many random rows for each edge as its nodes have. With `gauge`, the rows sum
 * to 0, so that the vector of ones is in the null space. */
static void fill(fixture *f, bool gauge)
{
    const ro_block_matrix *H = &f->system.H;
    f->dense = doubles(f->order * f->order);
    memset(H->values, 0, H->entries * sizeof(double));
    for (size_t e = 0; e < EDGES; e++) {
        const size_t a = f->system.place[f->ends[2 * e]], b = f->system.place[f->ends[2 * e + 1]];
        const size_t first = ro_node_size(H, a), n = first + ro_node_size(H, b);
        for (size_t row = 0; row < n; row++) {
            double *v = gaussians(n), mean = 0;
            for (size_t i = 0; i < n; i++)
                mean += gauge * v[i] / (double)n;
            for (size_t i = 0; i < n; i++)
                for (size_t j = 0; j < n; j++) {
                    const size_t p = i < first ? a : b, r = i < first ? i : i - first;
                    const size_t q = j < first ? a : b, c = j < first ? j : j - first;
                    const double entry = (v[i] - mean) * (v[j] - mean);
                    f->dense[(H->start[p] + r) * f->order + H->start[q] + c] += entry;
                    if (p >= q)
                        ro_block_at(H, p, q)[c * (size_t)H->height[q] + r] += entry;
                }
        }
    }
    ro_block_matrix_get_diagonal(H, f->system.scale);
    ro_system_changed(&f->system);
}

/* A chain with random chords. With a size of 0 the nodes have all sizes from 1 to 13. */
static void make(fixture *f, int size, bool gauge)
{
    for (int i = 0; i < NODES; i++)
        f->sizes[i] = size ? size : 1 + i % 13;
    for (size_t e = 0; e < EDGES; e++) {
        const int jump = e < NODES ? 1 : 1 + (int)(1e4 * fabs(*gaussians(1))) % (NODES - 1);
        f->ends[2 * e] = (int)e % NODES;
        f->ends[2 * e + 1] = ((int)e + jump) % NODES;
    }
    f->graph = (ro_graph){NODES, EDGES, f->sizes, f->ends};
    assert_ok(ro_system_init(&f->system, &f->graph));
    f->order = f->system.H.order;
    fill(f, gauge);
}

static double *times(const fixture *f, double damping, const double *x)
{
    double *y = plain_product(f->order, f->order, 1, f->dense, x);
    for (size_t i = 0; i < f->order; i++)
        y[i] += damping * f->system.scale[i] * x[i];
    return y;
}

static void expect_solved(fixture *f, double damping)
{
    double *b = times(f, damping, gaussians(f->order)), *x = doubles(f->order);
    assert_ok(ro_system_solve(&f->system, damping, 1e-10, b, x));
    cr_assert_lt(relative_error(f->order, times(f, damping, x), b), 1e-8);
}

static const int sizes[] = {1, 2, 3, 6, 9, 0};

Test(sparse, each_kernel_set_multiplies_and_factors)
{
    for (size_t set = 0; ro_kernel_set_at(set); set++)
        for (size_t i = 0; i < LENGTH(sizes); i++) {
            ro_kernels = *ro_kernel_set_at(set);
            fixture f;
            make(&f, sizes[i], false);
            double *x = gaussians(f.order), *b = doubles(f.order), *y = doubles(f.order);
            ro_kernels.panels->multiply(&f.system.H, x, b);
            cr_assert_lt(relative_error(f.order, b, times(&f, 0, x)), 1e-14);
#ifdef HAVE_CHOLMOD
            const ro_fill thin = {1, 1}, thick = {1, 1e9};
#else
            const ro_fill thin = {1, 1}, thick = thin;
#endif
            ro_cholesky c;
            assert_ok(
                ro_cholesky_init(&c, &f.system.H, &f.graph, f.system.place, set ? thin : thick));
            assert_ok(ro_cholesky_factor(&c));
            assert_ok(ro_cholesky_solve(&c, false, b, y));
            assert_ok(ro_cholesky_solve(&c, true, y, b));
            cr_assert_lt(relative_error(f.order, b, x), 1e-12, "size %d", sizes[i]);
            *ro_block_at(&f.system.H, NODES / 2, NODES / 2) = 0;
            assert_refused(ro_cholesky_factor(&c), RO_UNDEFINED, "not positive definite");
            ro_cholesky_free(&c);
            ro_system_free(&f.system);
        }
}

Test(sparse, small_products_of_every_shape)
{
    for (size_t m = 1; m < 15; m += 3)
        for (size_t n = 1; n < 20; n++) {
            const double *a = gaussians(m * 5), *b = gaussians(5 * n + RO_PANEL_SLACK);
            double *c = doubles(m * n + 1);
            ro_kernels.panels->product(m, 5, n, 1, &(ro_operand){a, 5, 1, RO_FULL}, b, n, c, n);
            cr_assert_lt(relative_error(m * n, c, plain_product(m, 5, n, a, b)), 1e-14);
            cr_assert_eq(c[m * n], 0);
        }
}

Test(sparse, solves_a_run_of_systems_singular_or_not)
{
    for (size_t i = 0; i < 2 * LENGTH(sizes); i++) {
        fixture f;
        make(&f, sizes[i / 2], i % 2);
        expect_solved(&f, 0);
#ifdef HAVE_CHOLMOD
        cr_assert_eq(f.system.singular, i % 2);
        cr_assert_eq(f.system.iterations, 1);
#endif
        expect_solved(&f, 0.1);
        fill(&f, false);
        expect_solved(&f, 0);
        ro_system_free(&f.system);
    }
}

Test(sparse, block_jacobi_solves_and_sees_a_null_space)
{
    for (int gauge = 0; gauge < 2; gauge++) {
        fixture f;
        make(&f, 0, gauge);
        if (!f.system.jacobi)
            f.system.jacobi = calloc((size_t)NODES * 13 * 13, sizeof(double));
        f.system.jacobi_left = INFINITY;
        expect_solved(&f, 0.01);
        expect_solved(&f, 0);
        assert_ok(ro_system_solve(&f.system, 0, 1e-8, gaussians(f.order), doubles(f.order)));
        cr_assert_eq(f.system.singular, gauge);
        cr_assert_eq(f.system.factorizations, 0);
        ro_system_free(&f.system);
    }
}

/* Random rows for each edge, from its first node; they also go into the dense J^T J. */
static ro_status list_rows(void *data, ro_qr *qr)
{
    fixture *f = data;
    const ro_block_matrix *H = &f->system.H;
    f->dense = doubles(f->order * f->order);
    for (size_t k = 0; k < (size_t)NODES * EDGES * 3; k++) {
        const size_t e = k / 3 % EDGES;
        const size_t ends[] = {f->system.place[f->ends[2 * e]],
                               f->system.place[f->ends[2 * e + 1]]};
        if (ro_min(ends[0], ends[1]) != k / 3 / EDGES)
            continue;
        assert_ok(ro_qr_advance(qr, k / 3 / EDGES));
        double *row = ro_qr_new_row(qr), values[26];
        size_t columns[26], count = 0;
        for (size_t s = 0; s < 2; s++)
            for (size_t c = 0; c < ro_node_size(H, ends[s]); c++, count++) {
                row[ro_qr_column(qr, ends[s]) + c] = values[count] = *gaussians(1);
                columns[count] = H->start[ends[s]] + c;
            }
        for (size_t i = 0; i < count * count; i++)
            f->dense[columns[i / count] * f->order + columns[i % count]] +=
                values[i / count] * values[i % count];
    }
    return RO_OK;
}

Test(sparse, each_kernel_set_factors_from_rows)
{
    for (size_t set = 0; ro_kernel_set_at(set); set++)
        for (size_t i = 0; i < LENGTH(sizes); i++) {
            ro_kernels = *ro_kernel_set_at(set);
            fixture f;
            make(&f, sizes[i], false);
            double *b = gaussians(f.order), *x = doubles(f.order), *y = doubles(f.order);
            ro_cholesky c;
            assert_ok(ro_cholesky_init(&c, &f.system.H, &f.graph, f.system.place, (ro_fill){1, 1}));
            assert_ok(ro_cholesky_factor_rows(&c, 0.01, f.system.scale, list_rows, &f));
            assert_ok(ro_cholesky_solve(&c, false, b, y));
            assert_ok(ro_cholesky_solve(&c, true, y, x));
            cr_assert_lt(relative_error(f.order, times(&f, 0.01, x), b), 1e-12, "size %d",
                         sizes[i]);
            ro_cholesky_free(&c);
            ro_system_free(&f.system);
        }
}

#ifdef HAVE_CHOLMOD
Test(sparse, a_factor_serves_the_matrices_near_it)
{
    fixture f;
    make(&f, 6, false);
    expect_solved(&f, 0);
    double *b = gaussians(f.order);
    assert_ok(ro_system_solve(&f.system, 1e-3, 0.03, b, doubles(f.order)));
    cr_assert_eq(f.system.factorizations, 1);
    ro_system_free(&f.system);
}
#endif

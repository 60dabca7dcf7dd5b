/* Every solver on every manifold: find a target from the squared error of the matrix
 * that a point stands for. */
#include "support/catalogue.h"

#include "linalg/matrix.h"
#include "linalg/vector.h"

#include <stdio.h>

enum { N = 5, P = 2, MOST = 2 * (N + 2) * (N + 2) };

/* The point stands for A B^H, two blocks of its rows; or for itself, if `rows` is 0. */
typedef struct {
    ro_field field;
    size_t size, rows, first, cols; /* B begins at row `first` and has `cols` rows */
    double target[MOST];
} fit;

static fit fit_for(const ro_manifold *m)
{
    const char *name = ro_manifold_name(m);
    fit f = {strstr(name, "complex") ? RO_COMPLEX : RO_REAL, .size = ro_point_size(m)};
    if (strcmp(name, "fixed-rank") == 0)
        f.rows = f.first = N, f.cols = N + 2;
    else if (strstr(name, "grassmann") || strstr("psd elliptope spectrahedron", name))
        f.rows = f.cols = N;
    return f;
}

static ro_mat rows_of(const fit *f, const double *x, size_t first, size_t count)
{
    return ro_mat_view(f->field, x + first * P * f->field, count, P);
}

/* Returns the size of the matrix. */
static size_t embed(const fit *f, const double *x, double *out)
{
    if (!f->rows) {
        ro_vec_copy(f->size, x, out);
        return f->size;
    }
    ro_mat_mul(1, rows_of(f, x, 0, f->rows), ro_adj(rows_of(f, x, f->first, f->cols)), 0,
               ro_mat_view(f->field, out, f->rows, f->cols));
    return f->field * f->rows * f->cols;
}

static int squared_error(const ro_batch *b, double *cost, double *grad, void *data)
{
    const fit *f = data;
    double miss[MOST];
    const size_t size = embed(f, b->x, miss);
    ro_vec_add(size, 1, miss, -1, f->target, miss);
    *cost = ro_vec_dot(size, miss, miss) / 2;
    if (grad && f->rows) {
        const ro_mat R = ro_mat_view(f->field, miss, f->rows, f->cols);
        ro_mat_mul(1, R, rows_of(f, b->x, f->first, f->cols), 1, rows_of(f, grad, 0, f->rows));
        ro_mat_mul(1, ro_adj(R), rows_of(f, b->x, 0, f->rows), 1,
                   rows_of(f, grad, f->first, f->cols));
    } else if (grad) {
        ro_vec_copy(size, miss, grad);
    }
    return 0;
}

static void is_solved(const ro_manifold *m, const char *label)
{
    fit f = fit_for(m);
    double *start = point_on(m, 3), before, after;
    embed(&f, start, f.target);
    assert_ok(ro_retract(m, start, tangent_at(m, 4, start, 0.5), start));
    ro_problem *p;
    assert_ok(ro_problem_create(&p, m, 1, squared_error, &f, 0));
    assert_ok(ro_problem_evaluate(p, start, &before, NULL));
    size_t solved = 0;
    char target[64]; /* for the solvers that converge slowly */
    snprintf(target, sizeof target, "target=%g", 5e-3 * before);
    for (size_t i = 0; ro_solver_list(i); i++) {
        const char *solver = ro_solver_list(i);
        const ro_solver_kind kind = ro_solver_kind_of(solver);
        double *x = copy_of(f.size, start);
        const ro_status status =
            ro_solve(p, solver, kind > RO_SOLVER_NOISY ? target : NULL, x, NULL);
        if (status == RO_UNSUPPORTED) /* it needs more than a cost and a gradient */
            continue;
        cr_expect_eq(status, RO_OK, "%s, %s: %s", label, solver, ro_last_error());
        assert_ok(ro_problem_evaluate(p, x, &after, NULL));
        cr_expect_lt(after / before, kind == RO_SOLVER_EXACT ? 1e-8 : 1e-2,
                     "%s, %s: %g of the cost is left", label, solver, after / before);
        solved++;
    }
    cr_expect_geq(solved, 13, "%s", label);
    ro_problem_destroy(p);
}

Test(solvers, every_solver_runs_on_every_manifold)
{
    for_each_manifold(N, P, is_solved);
}

/* The mean of two points with weights 1 and 3 is three quarters of the way. */
static void has_means(const ro_manifold *m, const char *label)
{
    if (!(ro_manifold_capabilities(m) & RO_HAS_LOG))
        return;
    const size_t size = ro_point_size(m);
    double *both = doubles(2 * size), *mean = doubles(size), *between = doubles(size), d;
    assert_ok(ro_random_point(m, 3, both));
    assert_ok(ro_retract(m, both, tangent_at(m, 4, both, 0.5), both + size));
    cr_expect_eq(ro_frechet_mean(m, 2, both, (double[]){1, 3}, "start=random", mean, NULL), RO_OK,
                 "%s: %s", label, ro_last_error());
    assert_ok(ro_interpolate(m, 1, both, both + size, 0.75, between));
    assert_ok(ro_dist(m, mean, between, &d));
    cr_expect_lt(d, 1e-11, "%s: off by %g", label, d);
}

Test(solvers, the_mean_of_two_points_is_on_their_geodesic)
{
    for_each_manifold(N, P, has_means);
}

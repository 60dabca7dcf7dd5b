#include "formula/support.h"

#include "problem/problem.h"

#include <ctype.h>

static double *noise(char name, size_t count)
{
    double *values = doubles(count);
    for (size_t i = 0, k = 31 * (size_t)name; i < count; i++, k++)
        values[i] = (double)((k * k % 10007 * 7919 + k * 104729) % 10007) / 10007 - 0.49995;
    return values;
}

static void set_indices(ro_formula *f, const char *name, size_t count, size_t length)
{
    const double *values = noise(*name, count);
    size_t *indices = (size_t *)doubles(count);
    for (size_t i = 0; i < count; i++)
        indices[i] = (size_t)((values[i] + 0.5) * (double)length);
    assert_ok(ro_formula_set_indices(f, name, count, indices));
}

/* A A^T + I */
static double *definite(char name, size_t count, size_t n)
{
    double *a = noise(name, count * n * n);
    for (double *one = a; one < a + count * n * n; one += n * n) {
        memcpy(one, plain_product(n, n, n, one, transposed(n, n, one)), n * n * sizeof *one);
        for (size_t i = 0; i < n; i++)
            one[i * n + i] += 1;
    }
    return a;
}

static void set_sparse(ro_formula *f, const char *name, size_t n, bool symmetric)
{
    const double *a = noise('F', n * n), least = 0.3;
    size_t *starts = (size_t *)doubles(n + 1), *columns = (size_t *)doubles(n * n), count = 0;
    double *values = doubles(n * n + 1);
    for (size_t i = 0; i < n; starts[++i] = count)
        for (size_t j = 0; j < n; j++) {
            const double own = a[i * n + j], mirror = symmetric ? a[j * n + i] : 0;
            values[count] = (own > least ? own : 0) + (mirror > least ? mirror : 0);
            columns[count] = j;
            count += values[count] != 0;
        }
    assert_ok(ro_formula_set_sparse(f, name, n, n, starts, columns, values));
}

static bool mentions(const char *text, char name)
{
    for (const char *c = text; *c; c++)
        if (*c == name && (c == text || !isalnum(c[-1])) && !isalnum(c[1]))
            return true;
    return false;
}

static void set_data(ro_formula *f, const char *text, sizes s)
{
    const size_t big = s.big, n = s.n, p = s.p;
    assert_ok(ro_formula_set_array(f, "n", 0, NULL, copy_of(1, &(double){(double)n})));
    assert_ok(ro_formula_set_array(f, "p", 0, NULL, copy_of(1, &(double){(double)p})));
    assert_ok(ro_formula_set_array(f, "A", 2, (size_t[]){big, n}, noise('A', big * n)));
    assert_ok(ro_formula_set_array(f, "B", 2, (size_t[]){n, n}, noise('B', n * n)));
    assert_ok(ro_formula_set_array(f, "b", 1, &big, noise('b', big)));
    assert_ok(ro_formula_set_array(f, "w", 1, &p, noise('w', p)));
    assert_ok(ro_formula_set_array(f, "S", 2, (size_t[]){n, n}, definite('S', 1, n)));
    assert_ok(ro_formula_set_complex_array(f, "Z", 2, (size_t[]){big, n}, noise('Z', 2 * big * n)));
    assert_ok(ro_formula_set_complex_array(f, "H", 2, (size_t[]){n, n}, noise('H', 2 * n * n)));
    set_indices(f, "i", big, big);
    set_indices(f, "j", big, big);
    set_indices(f, "k", big, p);
    set_indices(f, "m", 3, n);
    if (mentions(text, 'C'))
        assert_ok(ro_formula_set_array(f, "C", 3, (size_t[]){big, p, p}, definite('C', big, p)));
    if (mentions(text, 'F')) {
        set_sparse(f, "F", big, false);
        set_sparse(f, "G", big, true);
    }
}

setting setting_of(const char *text, sizes s)
{
    const struct {
        const char *name;
        size_t field, axes, shape[3];
    } unknowns[] = {
        {"X", 1, 2, {s.n, s.p}}, {"Y", 1, 2, {s.big, s.p}}, {"Q", 1, 3, {s.big, s.p, s.p}},
        {"x", 1, 1, {s.n}},      {"z", 2, 1, {s.n}},        {"W", 2, 2, {s.n, s.p}}};
    setting made = {.x = doubles(s.big * s.p * (s.p + 1) + 3 * s.n * (s.p + 1))};
    assert_ok(ro_formula_create(&made.formula, text));
    set_data(made.formula, text, s);
    double *x = made.x;
    for (size_t i = 0; i < LENGTH(unknowns); i++) {
        if (!mentions(text, *unknowns[i].name))
            continue;
        ro_manifold **m = &made.manifolds[made.manifold_count];
        size_t k = unknowns[i].axes - 1;
        assert_ok((unknowns[i].field == 2 ? ro_complex_euclidean_create
                                          : ro_euclidean_create)(m, unknowns[i].shape[k], NULL));
        for (; k-- > 0; m++)
            assert_ok(ro_power_create(m + 1, *m, unknowns[i].shape[k], NULL));
        made.manifold_count += unknowns[i].axes;
        assert_ok(ro_formula_set_unknown(made.formula, unknowns[i].name, *m));
        const size_t size = ro_point_size(*m);
        memcpy(x, noise(*unknowns[i].name, size), size * sizeof *x);
        x += size;
    }
    return made;
}

void setting_free(setting *s)
{
    ro_problem_destroy(s->problem);
    ro_formula_destroy(s->formula);
    while (s->manifold_count)
        ro_manifold_destroy(s->manifolds[--s->manifold_count]);
}

static double dot(size_t n, const double *a, const double *b)
{
    return *plain_product(1, n, 1, a, b);
}

double derivative_error(const ro_problem *p, const double *x)
{
    const double step = 1e-7; /* short enough to cross no kink, and to follow 1 / x near 0 */
    const size_t n = ro_point_size(ro_problem_manifold(p));
    double *u = gaussians(n), *y = doubles(n), *grads[3], costs[3], *product = doubles(n);
    for (int k = 0; k < 3; k++) {
        for (size_t i = 0; i < n; i++)
            y[i] = x[i] + (k - 1) * step * u[i];
        assert_ok(ro_problem_evaluate(p, y, &costs[k], grads[k] = doubles(n)));
    }
    const double length = sqrt(dot(n, grads[1], grads[1])) + 0.1 * fabs(costs[1]) + 0.1;
    const double first = fabs((costs[2] - costs[0]) / (2 * step) - dot(n, grads[1], u)) / length;

    /* The first product is at another point, so that nothing kept from it may be used. The last
     * takes what a gradient has kept. */
    const double *points[] = {y, x, y, x};
    double *first_product = NULL;
    y[0] += 0.01;
    for (int k = 0; k < 4; k++) {
        if (k == 2)
            first_product = copy_of(n, product);
        if (k == 3) {
            assert_ok(ro_problem_evaluate(p, x, &costs[1], product));
            cr_assert_lt(relative_error(n, product, grads[1]), 1e-9);
        }
        memset(product, 0, n * sizeof *product);
        cr_assert_eq(
            p->hessian(&(ro_batch){.x = points[k], .count = p->terms}, u, product, p->data), 0);
    }
    cr_assert_lt(relative_error(n, product, first_product), 1e-9);
    for (size_t i = 0; i < n; i++)
        y[i] = (grads[2][i] - grads[0][i]) / (2 * step) - product[i] / (double)p->terms;
    const double second =
        sqrt(dot(n, y, y)) / (sqrt(dot(n, product, product)) / (double)p->terms + length);
    return first > second || isnan(first) ? first : second;
}

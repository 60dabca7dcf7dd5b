/* What is refused, and with which words. */
#include "formula/support.h"

#include <stdio.h>

static const sizes small = {5, 4, 3};

static void expect_words(const char *text, ro_status status, const char *words)
{
    cr_expect_eq(status, RO_BAD_ARGUMENT, "%s", text);
    cr_expect(strstr(ro_last_error(), words), "%s: no \"%s\" in: %s", text, words, ro_last_error());
}

Test(formula, a_slip_in_the_text_gets_its_place)
{
    const char *const cases[][2] = {{"", "column 1: the formula ends too soon"},
                                    {"sum(X", "column 6: expected a comma or )"},
                                    {"x + * 2", "column 5: `*`: expected a number"},
                                    {"x^2", "column 2: `^`: a power is written **"},
                                    {"X' * A", "a transpose is written .T"},
                                    {"2 x", "column 3: `x`: expected an operator"},
                                    {"2x", "`2x`: this is not a number"},
                                    {"x · y", "column 3: `·`"},
                                    {"a = 1\nb = a)\nb", "line 2, column 6"},
                                    {"E = X;", "gives no result"},
                                    {"x; y", "only the last step has no name"},
                                    {"X[]", "expected an index"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        ro_formula *f;
        expect_words(cases[i][0], ro_formula_create(&f, cases[i][0]), cases[i][1]);
        cr_expect_null(f);
    }
}

Test(formula, a_mistake_in_the_mathematics_gets_its_cause)
{
    const char *const cases[][3] = {
        {"sum(X * (A @ Y))", "column 12: `A @ Y`: 5 × 4 by 5 × 3"},
        {"trace(X.T @ B @ Y)", "column 15: `B @ Y`: 4 × 4 by 5 × 3"},
        {"sum(X + Y)", "column 7: `X + Y`: 4 × 3 does not broadcast with 5 × 3"},
        {"sum(Q.T)", "5 × 3 × 3 is a stack, whose matrices .mT transposes"},
        {"X.T @ X", "a cost is one number, and this is 3 × 3"},
        {"sum(z)", "a cost is real"},
        {"trce(X)", "no function is named trce; did you mean trace?"},
        {"np.sum(X)", "bare names"},
        {"sum(X * U)", "column 9: `U`: no unknown, array or step is named U"},
        {"sum(X[i])", "the axis has the length 4"},
        {"x[4]", "the index 4 is outside an axis of length 4"},
        {"x[0.5]", "whole number"},
        {"x[0, 0]", "too many"},
        {"sum(x[b])", "not as indices"},
        {"sum(x[3:1])", "is empty"},
        {"sum(x, axis=1)", "has no axis 1"},
        {"sum(x, axes=0)", "sum has no parameter axes"},
        {"norm(X, 2)", "for vectors only"},
        {"logdet(X)", "square matrices"},
        {"sum(maximum(z, 0))", "real numbers"},
        {"sum(reshape(X, (5, -1)))", "cannot take the shape"},
        {"sum(F * Y)", "a sparse matrix takes only"},
        {"x @ inv(0 * S) @ x", "singular"},
        {"x[0] * sum(eye(1e5))", "over max_entries"},
        {"sum(x[None, None, None, None, None, None])", "at most 6 axes"},
        {"norm(A @ X)", "not linear in the sum", "terms=A"},
        {"logsumexp(A @ x)", "mixes the terms", "terms=A"},
        {"sum((A @ x)[1:])", "mixes the terms", "terms=A"},
        {"sum((A - mean(A, axis=0)) @ x)", "not linear in the sum", "terms=A"},
        {"sum((A @ x - b)**2)", "`terms` does not name it", "terms=A"},
        {"x @ x", "not a sum or a mean over the terms", "terms=A"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        setting s = setting_of(cases[i][0], small);
        expect_words(cases[i][0], ro_formula_problem_create(&s.problem, s.formula, cases[i][2]),
                     cases[i][1]);
        cr_expect_null(s.problem);
        setting_free(&s);
    }
}

Test(formula, bad_data_is_refused)
{
    setting s = setting_of("x @ B @ x", small);
    const double gappy[] = {1, NAN};
    const size_t starts[] = {0, 1}, beyond[] = {4};
    assert_refused(ro_formula_problem_create(&s.problem, s.formula, "terms=A,B"), RO_BAD_OPTION,
                   "A has 5 rows, and B has 4");
    assert_refused(ro_formula_problem_create(&s.problem, s.formula, "terms=x"), RO_BAD_OPTION,
                   "not an array of data");
    assert_refused(ro_formula_set_array(s.formula, "a b", 0, NULL, s.x), RO_BAD_ARGUMENT,
                   "not a name");
    assert_refused(ro_formula_add_constraint(s.formula, "x < 1"), RO_BAD_ARGUMENT, "<=");
    assert_ok(ro_formula_set_array(s.formula, "B", 2, (size_t[]){1, 2}, gappy));
    assert_refused(ro_formula_problem_create(&s.problem, s.formula, NULL), RO_BAD_ARGUMENT, "B: ");
    assert_ok(ro_formula_set_sparse(s.formula, "B", 1, 4, starts, beyond, s.x));
    assert_refused(ro_formula_problem_create(&s.problem, s.formula, NULL), RO_BAD_ARGUMENT,
                   "B: entry 0 is in column 4");
    setting_free(&s);
}

static char *repeated(const char *start, const char *piece, size_t count, const char *end)
{
    char *text = (char *)doubles(count * strlen(piece) / sizeof(double) + 8),
         *at = stpcpy(text, start);
    while (count--)
        at = stpcpy(at, piece);
    stpcpy(at, end);
    return text;
}

Test(formula, long_and_deep_texts_have_limits)
{
    ro_formula *f;
    assert_refused(ro_formula_create(&f, repeated("", "1+", 9000, "1")), RO_BAD_ARGUMENT, "longer");
    const char *const pieces[] = {"(", "-", "x**", "exp(", "x[", "[", "x.T."};
    for (size_t i = 0; i < LENGTH(pieces); i++)
        assert_refused(ro_formula_create(&f, repeated("", pieces[i], 4000, "x")), RO_BAD_ARGUMENT,
                       "nested too deeply");
    setting s = setting_of(repeated("sum(x", " * cos(x[0])", 300, ")"), small);
    double cost;
    assert_ok(ro_formula_problem_create(&s.problem, s.formula, NULL));
    assert_ok(ro_problem_evaluate(s.problem, (double[]){0.01, 1, 2, 3}, &cost, doubles(4)));
    cr_assert_float_eq(cost, 6.01 * pow(cos(0.01), 300), 1e-11);
    setting_free(&s);
}

static ro_status evaluate(const char *text, const double *x, double *grad)
{
    setting s = setting_of(text, small);
    assert_ok(ro_formula_problem_create(&s.problem, s.formula, NULL));
    const ro_status status = ro_problem_evaluate(s.problem, x, &(double){0}, grad);
    setting_free(&s);
    return status;
}

Test(formula, a_value_outside_a_domain_rejects_the_point)
{
    const char *const texts[] = {"log(x[0])",
                                 "maximum(sqrt(x[0]), 1)",
                                 "maximum(1, log(x[0]))",
                                 "arccos(2 * x[0])",
                                 "arccosh(x[1])",
                                 "1 / x[1]",
                                 "sum(inv(diag(x)))",
                                 "logdet(diag(x))",
                                 "sum(logm(diag(x) + eye(n) / 2))",
                                 "sum(sqrtm(S + B * x))",
                                 "logsumexp(log(x))"};
    for (size_t i = 0; i < LENGTH(texts); i++)
        cr_expect_eq(evaluate(texts[i], (double[]){-1, 0, 2, 3}, NULL), RO_UNDEFINED, "%s",
                     texts[i]);
}

Test(formula, a_kink_has_a_subgradient)
{
    const char *const texts[] = {"sum(abs(x))",         "norm(x)",
                                 "sqrt(sum(x**2))",     "sum(abs(x * 1j))",
                                 "sum(maximum(x, -x))", "arccos(1 + 2e-16 - x @ x)**2",
                                 "arccosh(1 + x @ x)"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        double grad[4];
        cr_expect_eq(evaluate(texts[i], doubles(4), grad), RO_OK, "%s", texts[i]);
        cr_expect_eq(relative_error(4, grad, doubles(4)), 0, "%s", texts[i]);
    }
}

/* Every operation against NumPy's value, and against differences to second order. The sizes reach
 * axes of length 1, whole arrays, blocks in lanes, and blocks in rows. */
#include "formula/support.h"

#include "problem/problem.h"

#include <gsl/gsl_rng.h>
#include <stdio.h>

static const sizes all_sizes[] = {{5, 4, 3}, {2, 1, 1}, {45, 6, 2}, {150, 18, 17}};

/* Batches that together are all the terms give the whole, whether listed or consecutive. */
static void check_batches(const ro_problem *p, const double *x, const char *text)
{
    const size_t n = ro_point_size(ro_problem_manifold(p)), terms = p->terms, half = terms / 2;
    size_t *backward = (size_t *)doubles(terms);
    for (size_t k = 0; k < terms; k++)
        backward[k] = terms - 1 - k;
    double *whole = doubles(n + 1), *first = doubles(n + 1), *parts = doubles(n + 1);
    cr_assert_eq(p->cost(&(ro_batch){.x = x, .count = terms}, whole + n, whole, p->data), 0);
    const ro_batch batches[] = {{.x = x, .count = half, .indices = backward + terms - half},
                                {.x = x, .count = terms - half, .first = half}};
    cr_assert_eq(p->cost(&batches[0], first + n, first, p->data), 0);
    memcpy(parts, first, (n + 1) * sizeof *parts);
    cr_assert_eq(p->cost(&batches[1], parts + n, parts, p->data), 0);
    cr_assert_lt(relative_error(n + 1, parts, whole), 1e-12, "%s", text);
    cr_assert(terms == 2 || fabs(first[n] / (double)half - whole[n] / (double)terms) > 1e-9, "%s",
              text);
}

static void check_case(char *line, size_t size)
{
    const char *text = strsep(&line, "|"), *options = strsep(&line, "|");
    double want = 0, got, alone;
    for (size_t k = 0; k <= size; k++)
        want = strtod(line, &line);
    setting s = setting_of(text, all_sizes[size]);
    cr_assert_eq(ro_formula_problem_create(&s.problem, s.formula, options), RO_OK, "%s: %s", text,
                 ro_last_error());
    assert_ok(ro_problem_evaluate(s.problem, s.x, &alone, NULL));
    assert_ok(ro_problem_evaluate(s.problem, s.x, &got,
                                  doubles(ro_point_size(ro_problem_manifold(s.problem)))));
    cr_expect_lt(fabs(got - want) + fabs(alone - want), 1e-11 * (1 + fabs(want)),
                 "%s: %.15g and %.15g, not %.15g, at size %zu", text, got, alone, want, size);
    const double error = derivative_error(s.problem, s.x);
    cr_expect_lt(error, 1e-6, "%s: derivatives off by %g at size %zu", text, error, size);
    if (strstr(options, "terms"))
        check_batches(s.problem, s.x, text);
    setting_free(&s);
}

static void check_cases(size_t size)
{
    FILE *file = fopen(SOURCE_DIR "/tests/formula/cases.txt", "r");
    cr_assert(file);
    size_t count = 0;
    for (char line[512]; fgets(line, sizeof line, file); count += *line != '#')
        if (*line != '#')
            check_case(line, size);
    fclose(file);
    cr_assert_gt(count, 40);
}

Test(formula, operations_on_small_arrays)
{
    check_cases(0);
    check_cases(1);
}

Test(formula, operations_in_lanes)
{
    check_cases(2);
}

Test(formula, operations_in_rows)
{
    check_cases(3);
}

/* ---- Random formulas. Each # is an array of N x p, and so is each form. */

static char *write_random(char *out, gsl_rng *rng, unsigned depth)
{
    static const char *const leaves[] = {"Y",       "Y[i]",    "(A @ X)",
                                         "Q[:, 0]", "Y[::-1]", "(b[:, None] * w)"};
    static const char *const forms[] = {"(# + #)",
                                        "(# - 2 * #)",
                                        "(# * #)",
                                        "(# / (2 + sin(#)))",
                                        "tanh(#)",
                                        "(-#)**2",
                                        "#[j]",
                                        "(# * sum(#, axis=1, keepdims=True) / p)",
                                        "(# - mean(#, axis=0))",
                                        "(# * mean(#))",
                                        "(# @ tanh(#.T @ #))",
                                        "(C @ #[:, :, None])[:, :, 0]",
                                        "diag(#[:, None] * #[:, :, None])",
                                        "(# @ inv(eye(p) + X.T @ X))",
                                        "(# - logsumexp(#, axis=0))",
                                        "reshape(#.T, (-1, p))",
                                        "(F @ #)",
                                        "real((# + 1j) * exp(1j * #))"};
    const char *form = depth ? forms[gsl_rng_uniform_int(rng, LENGTH(forms))]
                             : leaves[gsl_rng_uniform_int(rng, LENGTH(leaves))];
    for (; *form; form++)
        if (*form == '#')
            out = write_random(out, rng,
                               (unsigned)gsl_rng_uniform_int(rng, 2) && depth > 1 ? depth - 2
                                                                                  : depth - 1);
        else
            *out++ = *form;
    *out = 0;
    return out;
}

Test(formula, random_formulas_have_their_derivatives)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    for (size_t trial = 0; trial < 200; trial++) {
        char text[4096] = "mean(Y * ";
        memcpy(write_random(strchr(text, 0), rng, 1 + trial % 4), ")", 2);
        setting s = setting_of(text, trial % 3 ? (sizes){37, 5, 3} : (sizes){4, 4, 4});
        cr_assert_eq(ro_formula_problem_create(&s.problem, s.formula, NULL), RO_OK, "%s: %s", text,
                     ro_last_error());
        const double error = derivative_error(s.problem, s.x);
        cr_expect_lt(error, 1e-6, "%s: off by %g", text, error);
        setting_free(&s);
    }
    gsl_rng_free(rng);
}

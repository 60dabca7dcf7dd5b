#include "support/checks.h"

#include <float.h>
#include <riemopt/covariance.h>

enum { TIMES = 300 };

/* Three channels; the complex ones take two of these signals each. */
static double *signals(size_t parts, double unit)
{
    double *x = doubles(3 * parts * TIMES);
    for (size_t c = 0; c < 3 * parts; c++)
        for (size_t i = 0; i < TIMES; i++) {
            const double k = (double)c, t = (double)i;
            x[(c / parts * TIMES + i) * parts + c % parts] =
                unit * (sin((k + 1) * t * t / 7) + (k + 1) * cos(t * t / 3) + k);
        }
    return x;
}

/* The last rows are pyRiemann's, whose estimators are scikit-learn's. */
Test(covariance, estimates_match_pyriemann_in_any_unit)
{
    static const struct {
        const char *options;
        double rows[2][6];
    } cases[] = {{NULL,
                  {{1.4597487895425485, 2.58715383283512, 4.817820311932575},
                   {7.617739126455995, -1.3740198861400366, 18.775242066937263, -0.7404265399586691,
                    30.811147347009307}}},
                 {"estimator=oas",
                  {{1.4484710378201668, 2.5671659562885902, 4.800893436884813},
                   {7.572247660441715, -1.365814540969288, 18.663120442368673, -0.7360048751813046,
                    30.720218216895905}}},
                 {"estimator=sample",
                  {{1.4681324765275892, 2.6020124770566593, 4.830403460199061},
                   {7.6383013838132285, -1.3777287228491675, 18.825921323986623,
                    -0.7424251435884415, 30.85224754312245}}}};
    for (size_t k = 0; k < LENGTH(cases); k++)
        for (size_t parts = 1; parts <= 2; parts++)
            for (int power = -120; power <= 120; power += 120) {
                const double unit = pow(10, power);
                double c[18], amount;
                assert_ok(ro_covariance_estimate(3, parts == 2, 1, TIMES, signals(parts, unit),
                                                 cases[k].options, c, &amount));
                for (size_t e = 0; e < 9 * parts; e++)
                    c[e] /= unit * unit;
                cr_assert_lt(relative_error(3 * parts, c + 6 * parts, cases[k].rows[parts - 1]),
                             1e-11);
                cr_assert_eq(amount == 0, k == 2);
            }
}

Test(covariance, bad_series_are_refused)
{
    double c[18], *x = signals(2, 1);
    x[3 * TIMES + 5] = NAN;
    assert_refused(ro_covariance_estimate(3, false, 2, TIMES, x, NULL, c, NULL), RO_BAD_ARGUMENT,
                   "trial 1: entry 5");
    assert_refused(ro_covariance_estimate(3, false, 1, 1, x, NULL, c, NULL), RO_BAD_ARGUMENT,
                   "at least 2");
    assert_refused(ro_covariance_estimate(3, false, 1, TIMES, signals(1, 1e200), NULL, c, NULL),
                   RO_UNDEFINED, "range");
    assert_ok(ro_covariance_estimate(3, false, 0, TIMES, NULL, NULL, NULL, NULL));
}

enum { N = 7, REFERENCED = 5, COUNT = 20 };

/* The first channels have their average subtracted. The others are in a far smaller unit. */
static double *referenced(size_t parts, size_t times)
{
    const size_t row = parts * times;
    double *x = gaussians(row * N * COUNT), *c = doubles(parts * COUNT * N * N);
    for (double *trial = x; trial < x + row * N * COUNT; trial += N * row)
        for (size_t t = 0; t < row; t++) {
            double average = 0;
            for (size_t i = 0; i < REFERENCED; i++)
                average += trial[i * row + t] / REFERENCED;
            for (size_t i = 0; i < N; i++)
                trial[i * row + t] =
                    i < REFERENCED ? trial[i * row + t] - average : 1e-6 * trial[i * row + t];
        }
    assert_ok(ro_covariance_estimate(N, parts == 2, COUNT, times, x, "estimator=sample", c, NULL));
    return c;
}

Test(covariance, a_shared_null_space_is_told_from_too_few_observations)
{
    for (size_t parts = 1; parts <= 2; parts++)
        for (int single = 0; single <= 1; single++) {
            const double epsilon = single ? FLT_EPSILON : 0;
            double *c = referenced(parts, 50), *basis = doubles(parts * N * N);
            double *reduced = doubles(parts * COUNT * N * N);
            for (size_t e = 0; single && e < parts * COUNT * N * N; e++)
                c[e] = (float)c[e];
            ro_diagnosis d;
            assert_ok(ro_covariance_diagnose(N, parts == 2, COUNT, c, epsilon, &d, basis));
            cr_assert(d.defect == RO_DEFECT_SHARED_NULL_SPACE && d.shared_rank == N - 1);
            assert_ok(ro_covariance_transform(N, parts == 2, COUNT, c, N - 1, basis, reduced));
            double lost = 0;
            for (size_t i = 0; i < N; i++)
                lost += c[parts * i * (N + 1)] - (i < N - 1 ? reduced[parts * i * N] : 0);
            cr_assert_lt(fabs(lost), single ? 1e-6 : 1e-13);
            assert_ok(ro_covariance_diagnose(N - 1, parts == 2, COUNT, reduced, epsilon, &d, NULL));
            cr_assert_eq(d.defect, RO_DEFECT_NONE);

            c = referenced(parts, 4);
            assert_ok(ro_covariance_diagnose(N, parts == 2, COUNT, c, epsilon, &d, NULL));
            cr_assert(d.defect == RO_DEFECT_OWN_NULL_SPACE && d.rank == 3 &&
                      d.shared_rank == N - 1);
            assert_ok(ro_covariance_shrink(N, parts == 2, COUNT, c, 0.01));
            assert_ok(ro_covariance_diagnose(N, parts == 2, COUNT, c, epsilon, &d, NULL));
            cr_assert_eq(d.defect, RO_DEFECT_NONE);
        }
}

Test(covariance, the_worst_defect_is_named)
{
    const double c[] = {2, 1, 1, 2, 1, 1, 1, 1, 1, 2, 2, 1, 0, 0, 0, 0};
    static const ro_defect worst[] = {RO_DEFECT_NONE, RO_DEFECT_OWN_NULL_SPACE,
                                      RO_DEFECT_NEGATIVE_EIGENVALUE, RO_DEFECT_NO_VARIANCE};
    for (size_t i = 0; i < LENGTH(worst); i++) {
        ro_diagnosis d;
        assert_ok(ro_covariance_diagnose(2, false, i + 1, c, 0, &d, NULL));
        cr_assert(d.defect == worst[i] && d.index == i && d.shared_rank == 2);
    }
}

Test(covariance, neither_unstated_rounding_nor_a_huge_matrix_misleads)
{
    const double rounded[] = {1, 1.00001, 1.00001, 1},
                 huge[] = {1e20, 1e20, 1e20, 1e20, 1, 0, 0, 1};
    ro_diagnosis d;
    assert_ok(ro_covariance_diagnose(2, false, 1, rounded, 0, &d, NULL));
    cr_assert(d.defect == RO_DEFECT_SHARED_NULL_SPACE && d.shared_rank == 1);
    assert_ok(ro_covariance_diagnose(2, false, 2, huge, 0, &d, NULL));
    cr_assert(d.defect == RO_DEFECT_OWN_NULL_SPACE && d.shared_rank == 2);
}

Test(covariance, symmetry_allows_for_the_last_digit)
{
    double rounded[] = {1, 0.25, 0.26, 1}, hermitian[] = {2, 0, 1, 1, 1, -1.0001, 2, 0};
    assert_ok(ro_covariance_symmetrize(2, false, rounded));
    cr_assert(rounded[1] == rounded[2] && fabs(rounded[1] - 0.255) < 1e-15);
    assert_ok(ro_covariance_symmetrize(2, true, hermitian));
    cr_assert_eq(hermitian[3], -hermitian[5]);
    assert_refused(ro_covariance_check_symmetry(2, false, (double[]){1, 0.25, 0.263, 1}),
                   RO_NOT_ON_MANIFOLD, "(0, 1) is 0.25");
    assert_refused(ro_covariance_check_symmetry(2, true, (double[]){2, 0, 1, 1, 1, 1, 2, 0}),
                   RO_NOT_ON_MANIFOLD, "Hermitian");
}

static double inverse_root(double x)
{
    return 1 / sqrt(x);
}

Test(covariance, recentering_uses_the_symmetric_root)
{
    double *c = spd_cloud(N, 3, 1), *w = lapack_function(N, c, inverse_root);
    double *last = c + (size_t)2 * N * N;
    const double *want = plain_product(N, N, N, plain_product(N, N, N, w, last), w);
    assert_ok(ro_covariance_recenter(N, false, 3, c, c, c));
    cr_assert_lt(relative_error((size_t)N * N, last, want), 1e-12);
    assert_refused(ro_covariance_recenter(2, false, 0, NULL, (double[]){1, 2, 2, 1}, NULL),
                   RO_NOT_ON_MANIFOLD, "reference");
}

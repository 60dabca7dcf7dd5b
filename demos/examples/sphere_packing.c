/* Twelve points on the sphere, as far apart as can be: minimizes a soft maximum of their inner
 * products. The answer is the icosahedron, whose neighbours have the inner product 1 / sqrt 5. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>

enum { COUNT = 12 };

/* The diagonal is pushed out of the way. */
static const char soft_maximum[] = "logsumexp(10 * (X @ X.T - 10 * eye(X.shape[0]))) / 10";

static double inner(const double *x, size_t i, size_t j)
{
    return x[3 * i] * x[3 * j] + x[3 * i + 1] * x[3 * j + 1] + x[3 * i + 2] * x[3 * j + 2];
}

int main(void)
{
    double x[3 * COUNT] = {0}, nearest = -1;
    ro_manifold *spheres = NULL;
    ro_formula *f = NULL;
    ro_problem *p = NULL;
    const int failed =
        ro_oblique_create(&spheres, COUNT, 3, NULL) || ro_formula_create(&f, soft_maximum) ||
        ro_formula_set_unknown(f, "X", spheres) || ro_formula_problem_create(&p, f, NULL) ||
        ro_problem_start(p, 1, x) || ro_multistart(p, "auto", NULL, 6, x, NULL);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    for (size_t i = 0; i < COUNT; i++)
        for (size_t j = 0; j < i; j++)
            nearest = fmax(nearest, inner(x, i, j));
    printf("least angle %.6f degrees\n", acos(nearest) * 180 / M_PI);
    ro_problem_destroy(p);
    ro_formula_destroy(f);
    ro_manifold_destroy(spheres);
    return failed || fabs(nearest - 1 / sqrt(5)) > 1e-8;
}

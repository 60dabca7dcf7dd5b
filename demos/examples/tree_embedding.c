/* A tree in the hyperbolic plane: points whose distances match those along the tree. The gradient
 * is Riemannian, since that of dist(x, y) is -Log_x(y) / dist. The fit must beat a drawing with
 * straight edges at 120 degrees, in which a path loses about 2 log(1 / sin 60) at each bend. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>

enum { NODES = 10 };

static const size_t parents[NODES] = {0, 0, 0, 0, 1, 1, 2, 2, 3, 3};
static const double edge = 3;

static int hops(size_t i, size_t j)
{
    int count = 0;
    for (; i != j; count++)
        *(i > j ? &i : &j) = parents[i > j ? i : j];
    return count;
}

static int cost(const ro_batch *b, double *f, double *grad, void *plane)
{
    for (size_t i = 0; i < NODES; i++)
        for (size_t j = 0; j < NODES; j++) {
            const double *x = b->x + 2 * i, *y = b->x + 2 * j;
            double d, toward[2];
            if (ro_dist(plane, x, y, &d) || ro_log(plane, x, y, toward))
                return 1;
            const double miss = d - edge * hops(i, j);
            *f += miss * miss;
            for (size_t k = 0; grad && d > 0 && k < 2; k++)
                grad[2 * i + k] -= 4 * miss * toward[k] / d;
        }
    return 0;
}

int main(void)
{
    double x[2 * NODES], drawn = 0;
    for (size_t i = 0; i < NODES; i++) { /* a start in rings, with no edges crossed */
        const double radius = 0.4 * hops(0, i),
                     angle = M_PI / 3 * (i < 4 ? 2 * (double)i : (double)i - 2.5);
        x[2 * i] = radius * cos(angle);
        x[2 * i + 1] = radius * sin(angle);
    }
    ro_manifold *plane = NULL, *all = NULL;
    ro_problem *p = NULL;
    ro_result result = {0};
    const int failed = ro_poincare_create(&plane, 2, NULL) ||
                       ro_power_create(&all, plane, NODES, NULL) ||
                       ro_problem_create(&p, all, 1, cost, plane, RO_RIEMANNIAN) ||
                       ro_solve(p, "auto", NULL, x, &result);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    for (size_t i = 0; i < NODES; i++)
        for (size_t j = 0; j < NODES; j++)
            drawn += i == j ? 0 : pow((hops(i, j) - 1) * 2 * log(2 / sqrt(3)), 2);
    printf("stress %.4f, against %.4f for the drawing\n", result.cost, drawn);
    ro_problem_destroy(p);
    ro_manifold_destroy(all);
    ro_manifold_destroy(plane);
    return failed || result.cost > drawn;
}

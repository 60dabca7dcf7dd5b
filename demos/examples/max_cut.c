/* Max-cut by Goemans and Williamson's relaxation: a unit vector for each node, and then random
 * planes that split them. On Petersen's graph the relaxation is 12.5, from the Laplacian's largest
 * eigenvalue, and the cut is checked by trying them all. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 10, EDGES = 15, RANK = 4 };

static const size_t from[EDGES] = {0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 5, 7, 9, 6, 8};
static const size_t to[EDGES] = {1, 2, 3, 4, 0, 5, 6, 7, 8, 9, 7, 9, 6, 8, 5};

/* The larger of `best` and the cut between the nodes whose bit is set and the others. */
static int better(int best, int side)
{
    int cut = 0;
    for (int e = 0; e < EDGES; e++)
        cut += (side >> from[e] ^ side >> to[e]) & 1;
    return cut > best ? cut : best;
}

static int split(const double *y)
{
    double heights[NODES] = {0};
    for (int k = 0; k < RANK; k++) {
        const double normal = drand48() - 0.5;
        for (int i = 0; i < NODES; i++)
            heights[i] += normal * y[i * RANK + k];
    }
    int side = 0;
    for (int i = 0; i < NODES; i++)
        side |= (heights[i] > 0) << i;
    return side;
}

int main(void)
{
    double y[NODES * RANK] = {0};
    ro_manifold *m = NULL;
    ro_formula *f = NULL;
    ro_problem *p = NULL;
    ro_result result = {0};
    const int failed =
        ro_elliptope_create(&m, NODES, RANK, NULL) || ro_random_point(m, 1, y) ||
        ro_formula_create(&f, "sum(1 - sum(Y[i] * Y[j], axis=1)) / 2") ||
        ro_formula_set_unknown(f, "Y", m) || ro_formula_set_indices(f, "i", EDGES, from) ||
        ro_formula_set_indices(f, "j", EDGES, to) ||
        ro_formula_problem_create(&p, f, "value=gain") || ro_solve(p, "auto", NULL, y, &result);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    int found = 0, largest = 0;
    for (int plane = 0; plane < 50; plane++)
        found = better(found, split(y));
    for (int side = 0; side < 1 << NODES; side++)
        largest = better(largest, side);
    printf("bound %.9g, cut %d, largest cut %d\n", -result.cost, found, largest);
    ro_problem_destroy(p);
    ro_formula_destroy(f);
    ro_manifold_destroy(m);
    return failed || fabs(result.cost + 12.5) > 1e-9 || found != largest;
}

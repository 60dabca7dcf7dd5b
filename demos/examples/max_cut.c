/* Max-cut by Goemans and Williamson's relaxation: a unit vector for each node, and then random
 * planes that split them. On Petersen's graph the relaxation is 12.5, from the Laplacian's largest
 * eigenvalue, and the cut is checked by trying them all. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 10, EDGES = 15, RANK = 4 };

static const int edges[EDGES][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 0}, {0, 5}, {1, 6}, {2, 7},
                                    {3, 8}, {4, 9}, {5, 7}, {7, 9}, {9, 6}, {6, 8}, {8, 5}};

/* Minus the relaxed cut, sum (1 - y_i . y_j) / 2. */
static int cost(const ro_batch *b, double *f, double *grad, void *data)
{
    (void)data;
    *f = -EDGES / 2.0;
    for (int e = 0; e < EDGES; e++)
        for (int k = 0; k < RANK; k++) {
            const int i = edges[e][0] * RANK + k, j = edges[e][1] * RANK + k;
            *f += b->x[i] * b->x[j] / 2;
            if (grad) {
                grad[i] += b->x[j] / 2;
                grad[j] += b->x[i] / 2;
            }
        }
    return 0;
}

/* The larger of `best` and the cut between the nodes whose bit is set and the others. */
static int better(int best, int side)
{
    int cut = 0;
    for (int e = 0; e < EDGES; e++)
        cut += (side >> edges[e][0] ^ side >> edges[e][1]) & 1;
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
    ro_problem *p = NULL;
    ro_result result = {0};
    const int failed = ro_elliptope_create(&m, NODES, RANK, NULL) || ro_random_point(m, 1, y) ||
                       ro_problem_create(&p, m, 1, cost, NULL, 0) ||
                       ro_solve(p, "auto", NULL, y, &result);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    int found = 0, largest = 0;
    for (int plane = 0; plane < 50; plane++)
        found = better(found, split(y));
    for (int side = 0; side < 1 << NODES; side++)
        largest = better(largest, side);
    printf("bound %.9g, cut %d, largest cut %d\n", -result.cost, found, largest);
    ro_problem_destroy(p);
    ro_manifold_destroy(m);
    return failed || fabs(result.cost + 12.5) > 1e-9 || found != largest;
}

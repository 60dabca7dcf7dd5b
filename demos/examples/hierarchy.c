/* A hierarchy of 100,000 nodes in the Poincaré ball, at distances that match those along the tree.
 * Each step draws some pairs of nodes, and lowers their squared misfit. It touches only their rows
 * of the table, and takes the same time for a table of any size. The tree grows a generation at a
 * time, which keeps its branches from tangling. The check is the misfit of pairs drawn afresh. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 100000, CHILDREN = 6, DIMENSION = 5, PAIRS = 256, LEAST_STEPS = 100, EPOCHS = 6 };

typedef double row[DIMENSION];

static size_t any_below(size_t count)
{
    return (size_t)lrand48() % count;
}

static size_t parent(size_t node)
{
    return (node - 1) / CHILDREN;
}

static int hops(size_t i, size_t j)
{
    int count = 0;
    for (; i != j; count++)
        *(i > j ? &i : &j) = parent(i > j ? i : j);
    return count;
}

/* acosh(1 + 2 |x - y|^2 / ((1 - |x|^2) (1 - |y|^2))), and its Euclidean gradients. */
static double distance(const row x, const row y, row by_x, row by_y)
{
    double gap_x = 1, gap_y = 1, chord = 0;
    for (size_t j = 0; j < DIMENSION; j++) {
        gap_x -= x[j] * x[j];
        gap_y -= y[j] * y[j];
        chord += (x[j] - y[j]) * (x[j] - y[j]);
    }
    const double z = 2 * chord / (gap_x * gap_y), root = sqrt(z * (z + 2));
    const double slope = z > 0 ? 4 / (gap_x * gap_y * root) : 0;
    for (size_t j = 0; j < DIMENSION; j++) {
        by_x[j] = slope * (x[j] - y[j] + chord / gap_x * x[j]);
        by_y[j] = slope * (y[j] - x[j] + chord / gap_y * y[j]);
    }
    return log(1 + z + root);
}

/* Among the first `count` nodes. Half of the pairs are a node and its parent. */
static ro_status take_step(ro_stepper *stepper, row *x, size_t count)
{
    size_t nodes[2 * PAIRS];
    row gradients[2 * PAIRS];
    for (size_t k = 0; k < 2 * (size_t)PAIRS; k += 2) {
        const size_t i = 1 + any_below(count - 1), j = k % 4 ? parent(i) : any_below(count);
        const double misfit = distance(x[i], x[j], gradients[k], gradients[k + 1]) - hops(i, j);
        for (size_t e = 0; e < DIMENSION; e++) {
            gradients[k][e] *= misfit;
            gradients[k + 1][e] *= misfit;
        }
        nodes[k] = i;
        nodes[k + 1] = j;
    }
    return ro_stepper_step_factors(stepper, *x, 2 * (size_t)PAIRS, nodes, *gradients);
}

/* Each generation starts next to its parents. */
static ro_status grow(ro_stepper *stepper, row *x)
{
    ro_status status = RO_OK;
    for (size_t count = 1; status == RO_OK && count < NODES;) {
        for (const size_t end = CHILDREN * count + 1; count < end && count < NODES; count++)
            for (size_t e = 0; e < DIMENSION; e++)
                x[count][e] = x[parent(count)][e] + 1e-6 * (drand48() - 0.5);
        for (size_t k = 0; status == RO_OK && k < LEAST_STEPS + EPOCHS * count / PAIRS; k++)
            status = take_step(stepper, x, count);
    }
    return status;
}

/* The mean relative misfit of each node's distance to its parent, or to any other node. */
static double distortion(row *x, bool to_parent)
{
    double sum = 0;
    row unused[2];
    for (size_t i = 1; i < NODES; i++) {
        const size_t j = to_parent ? parent(i) : any_below(i);
        sum += fabs(distance(x[i], x[j], unused[0], unused[1]) / hops(i, j) - 1);
    }
    return sum / (NODES - 1);
}

int main(void)
{
    static row x[NODES];
    ro_manifold *ball = NULL, *table = NULL;
    ro_stepper *stepper = NULL;
    srand48(1);
    const int failed =
        ro_poincare_create(&ball, DIMENSION, NULL) || ro_power_create(&table, ball, NODES, NULL) ||
        ro_stepper_create(&stepper, table, "adam", "step=0.2 beta1=0", 0) || grow(stepper, x);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    const double of_edges = distortion(x, true), of_pairs = distortion(x, false);
    printf("%d nodes: edges are off by %.1f%% on average, and all distances by %.1f%%\n", NODES,
           100 * of_edges, 100 * of_pairs);
    ro_stepper_destroy(stepper);
    ro_manifold_destroy(table);
    ro_manifold_destroy(ball);
    return failed || of_edges > 0.25 || of_pairs > 0.08;
}

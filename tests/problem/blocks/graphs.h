/* A path of rigid motions with loop closures, and its chordal cost in the frame of the world. */
#ifndef TESTS_PROBLEM_BLOCKS_GRAPHS_H
#define TESTS_PROBLEM_BLOCKS_GRAPHS_H

#include "support/checks.h"

#include <riemopt/blocks.h>

/* The object lasts as long as the test's process, like its arrays. */
static inline void *kept(void *object)
{
    memcpy(doubles(1), &object, sizeof object);
    return object;
}

typedef struct {
    size_t d, size, count, edge_count; /* the edges of the path come first */
    ro_manifold *pose, *poses;
    size_t *ends;
    double *truth, *measured;
    ro_block_kind kind;
} test_graph;

/* Each measurement is off by about `noise`. There is a closure for each pose. */
test_graph *make_graph(size_t d, size_t count, double noise);

ro_problem *graph_problem(const test_graph *g, size_t fixed_count, const size_t *fixed);

/* The truth, with each pose moved by about `noise`. */
double *near_truth(const test_graph *g, double noise);

/* The same cost by the plain interface, with no blocks. */
ro_problem *plain_problem(const test_graph *g);

#endif

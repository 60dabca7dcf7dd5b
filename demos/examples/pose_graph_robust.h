/* A pose graph with false loop closures. */
#ifndef EXAMPLES_POSE_GRAPH_ROBUST_H
#define EXAMPLES_POSE_GRAPH_ROBUST_H

#include "examples/pose_graph_chordal.h"

typedef struct {
    double scale;    /* of the loss: edges with residuals up to this norm count in full */
    size_t outliers; /* the edges beyond it */
} robust_fit;

/* As chordal_solve from the graph's poses, with a loss whose scale comes from the residuals. */
ro_status robust_solve(pose_graph *g, const char *options, ro_result *result, robust_fit *fit);

#endif

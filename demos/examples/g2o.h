/* Pose graphs in g2o's text format, in the plane or in space. */
#ifndef EXAMPLES_G2O_H
#define EXAMPLES_G2O_H

#include "cli/report.h"

#include <stdio.h>

/* A pose is a translation, and then an angle or a unit quaternion (w, x, y, z). */
enum { MOST_POSE_SIZE = 7 };

typedef struct {
    size_t d, pose_size;
    size_t pose_count, edge_count, fixed_count;
    long long *ids; /* of the poses, rising */
    double *poses;  /* the identity where the file has no vertex */
    bool *given;    /* whether it has one */
    size_t *fixed;  /* the poses of FIX lines; or else the first */
    size_t *ends;   /* i and j for each edge */
    double *edges;  /* for each, pose j as seen from pose i, and then the weights kappa and tau */
    FILE *rest;     /* a copy of the lines that are not vertices */
} pose_graph;

/* Refuses a malformed line, and a graph in several pieces. Free the graph whatever the status. */
ro_status g2o_read(pose_graph *g, const char *path);
void pose_graph_free(pose_graph *g);

/* The vertices, and then the other lines that were read. */
ro_status g2o_write(const pose_graph *g, const char *path);

static inline const double *edge_at(const pose_graph *g, size_t index)
{
    return g->edges + index * (g->pose_size + 2);
}

#endif

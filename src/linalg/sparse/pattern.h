/* Which blocks of a symmetric matrix are not zero: a graph, whose nodes are the block rows. */
#ifndef RO_LINALG_SPARSE_PATTERN_H
#define RO_LINALG_SPARSE_PATTERN_H

#include "base/status.h"
#include "linalg/kernels/panels.h"

/* Indices are ints, as CHOLMOD's are. */
typedef struct {
    size_t nodes, edges;
    const int *sizes; /* the rows in each node */
    const int *ends;  /* two different nodes for each edge, which may be repeated */
} ro_graph;

/* Node i becomes place[i], or stays if that is NULL. Free the pattern whatever the status. */
ro_status ro_pattern_init(ro_pattern *p, const ro_graph *g, const int *place, bool lower);
void ro_pattern_free(ro_pattern *p);

/* The pattern of the Cholesky factor of a matrix with the pattern `upper`. Free it likewise. */
ro_status ro_pattern_fill(ro_pattern *factor, const ro_pattern *upper);

#endif

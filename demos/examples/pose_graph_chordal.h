/* The chordal cost of a pose graph: for each edge that measures (M, v) from pose i to pose j,
 *
 *     kappa |R_j - R_i M|^2 + tau |t_j - t_i - R_i v|^2. */
#ifndef EXAMPLES_POSE_GRAPH_CHORDAL_H
#define EXAMPLES_POSE_GRAPH_CHORDAL_H

#include "examples/g2o.h"

#include <riemopt/blocks.h>

/* The d x d matrix of a pose's rotation. */
void pose_rotation(size_t d, const double *pose, double *R);

/* The edges as residual blocks. */
ro_block_kind chordal_blocks(const pose_graph *g);

/* Minimizes the cost of these blocks over the poses that are not fixed, and returns as ro_solve. */
ro_status chordal_solve(pose_graph *g, const ro_block_kind *edges, const char *options,
                        ro_result *result);

/* Sets the poses that are not fixed: the rotations as free matrices, which are then projected, and
 * the translations given those (Martinec and Pajdla, 2007). */
ro_status chordal_start(pose_graph *g);

#endif

/* The example's reader, start and solve, for Python to call. */
#include "examples/pose_graph_chordal.h"

#include <stdlib.h>
#include <string.h>

/* With its poses at the chordal start. */
ro_status load_graph(pose_graph *g, const char *path)
{
    TRY(g2o_read(g, path));
    return chordal_start(g);
}

/* From the graph's poses, which stay as they are. */
ro_status solve_by_callback(const pose_graph *start, const char *options, ro_result *result)
{
    pose_graph g = *start;
    const size_t bytes = g.pose_count * g.pose_size * sizeof(double);
    if (!(g.poses = malloc(bytes)))
        return FAIL_MEMORY();
    memcpy(g.poses, start->poses, bytes);
    const ro_block_kind edges = chordal_blocks(&g);
    const ro_status status = chordal_solve(&g, &edges, options, result);
    free(g.poses);
    return status;
}

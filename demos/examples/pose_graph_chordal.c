/* Rotations that are an angle a apart have |R_j - R_i M|^2 = 8 sin^2(a / 2), so an edge needs only
 * as many residuals as a pose has dimensions. They are taken in the frame of pose i: then they do
 * not change when a piece of the graph turns, which is what lets Gauss-Newton converge quickly.
 * The library halves the sum of their squares. */
#include "examples/pose_graph_chordal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int planar_edge(size_t index, const double *const *x, double *r, double *const *jacobians,
                       void *data)
{
    const double *edge = edge_at(data, index), *i = x[0], *j = x[1];
    const double turn = 4 * sqrt(edge[3]), shift = sqrt(2 * edge[4]);
    const double c = shift * cos(i[2]), s = shift * sin(i[2]);
    const double ahead = c * (j[0] - i[0]) + s * (j[1] - i[1]);
    const double left = c * (j[1] - i[1]) - s * (j[0] - i[0]);
    const double half = (j[2] - i[2] - edge[2]) / 2, slope = turn * cos(half) / 2;
    r[0] = ahead - shift * edge[0];
    r[1] = left - shift * edge[1];
    r[2] = turn * sin(half);
    if (jacobians) {
        memcpy(jacobians[0], (double[]){-c, -s, left, s, -c, -ahead, 0, 0, -slope}, 9 * sizeof *r);
        memcpy(jacobians[1], (double[]){c, s, 0, -s, c, 0, 0, 0, slope}, 9 * sizeof *r);
    }
    return 0;
}

/* out = a^* b, for quaternions. */
static inline void conjugate_product(const double *a, const double *b, double *out)
{
    out[0] = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
    out[1] = a[0] * b[1] - a[1] * b[0] - a[2] * b[3] + a[3] * b[2];
    out[2] = a[0] * b[2] - a[2] * b[0] - a[3] * b[1] + a[1] * b[3];
    out[3] = a[0] * b[3] - a[3] * b[0] - a[1] * b[2] + a[2] * b[1];
}

/* out = a b */
static inline void product(const double *a, const double *b, double *out)
{
    conjugate_product((double[]){a[0], -a[1], -a[2], -a[3]}, b, out);
}

/* With e_k for the k-th imaginary unit, entry k of a^* b is both (a e_k) . b and -(b e_k) . a. The
 * residuals are the imaginary parts of q_i^* (t_j - t_i) q_i - v, and of (q_i m)^* q_j. */
static int spatial_edge(size_t index, const double *const *x, double *r, double *const *jacobians,
                        void *data)
{
    const double *edge = edge_at(data, index), *q = x[0] + 3, *m = edge + 3;
    const double turn = 4 * sqrt(edge[7]), shift = sqrt(2 * edge[8]);
    const double way[] = {0, x[1][0] - x[0][0], x[1][1] - x[0][1], x[1][2] - x[0][2]};
    double carried[4], seen[4], expected[4], miss[4];
    product(way, q, carried);
    conjugate_product(q, carried, seen);
    product(q, m, expected);
    conjugate_product(expected, x[1] + 3, miss);
    for (size_t k = 0; k < 3; k++) {
        r[k] = shift * (seen[k + 1] - edge[k]);
        r[k + 3] = turn * miss[k + 1];
    }
    if (!jacobians)
        return 0;
    const double inverse_m[] = {m[0], -m[1], -m[2], -m[3]},
                 inverse_q[] = {q[0], -q[1], -q[2], -q[3]};
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        double *from = jacobians[0] + 7 * k, *to = jacobians[1] + 7 * k, a[4], b[4];
        const double unit[] = {0, k == 0, k == 1, k == 2};
        product(q, unit, a);
        product(a, inverse_q, b); /* column k of R_i */
        for (size_t l = 0; l < 3; l++)
            from[l] = -(to[l] = shift * b[l + 1]);
        product(carried, unit, a);
        for (size_t l = 0; l < 4; l++)
            from[3 + l] = -2 * shift * a[l];
        product(x[1] + 3, unit, a);
        product(a, inverse_m, b);
        product(expected, unit, a);
        for (size_t l = 0; l < 4; l++) {
            from[3 * 7 + 3 + l] = -turn * b[l];
            to[3 * 7 + 3 + l] = turn * a[l];
        }
    }
    return 0;
}

ro_block_kind chordal_blocks(const pose_graph *g)
{
    return (ro_block_kind){.name = "edges",
                           .count = g->edge_count,
                           .arity = 2,
                           .residuals = g->d == 2 ? 3 : 6,
                           .factors = g->ends,
                           .block = g->d == 2 ? planar_edge : spatial_edge,
                           .data = (void *)g,
                           .flags = RO_REENTRANT};
}

/* Over a `factor` for each pose, from x. */
static ro_status solve_over(const ro_manifold *factor, const pose_graph *g,
                            const ro_block_kind *kind, const char *options, double *x,
                            ro_result *result)
{
    ro_manifold *all;
    TRY(ro_power_create(&all, factor, g->pose_count, NULL));
    ro_problem *p;
    ro_status status = ro_blocks_problem_create(&p, all, 1, kind, g->fixed_count, g->fixed);
    if (status == RO_OK)
        status = ro_solve(p, NULL, options, x, result);
    ro_problem_destroy(p);
    ro_manifold_destroy(all);
    return status;
}

/* A planar pose is three plain numbers, as the cost is periodic in the angle. */
ro_status chordal_solve(pose_graph *g, const ro_block_kind *edges, const char *options,
                        ro_result *result)
{
    ro_manifold *parts[2] = {NULL}, *pose = NULL;
    ro_status status = ro_euclidean_create(&parts[0], 3, NULL);
    if (status == RO_OK && g->d == 3)
        status = ro_quaternions_create(&parts[1], NULL);
    if (status == RO_OK && g->d == 3)
        status = ro_product_create(&pose, 2, parts, NULL);
    if (status == RO_OK)
        status = solve_over(pose ? pose : parts[0], g, edges, options, g->poses, result);
    ro_manifold_destroy(pose);
    ro_manifold_destroy(parts[1]);
    ro_manifold_destroy(parts[0]);
    return status;
}

/* ---- The start. Each row of the rotations, and then the translation, is a linear problem. */

void pose_rotation(size_t d, const double *pose, double *R)
{
    if (d == 3) {
        ro_quaternion_to_rotation(pose + 3, R);
        return;
    }
    R[0] = R[3] = cos(pose[2]);
    R[1] = -(R[2] = sin(pose[2]));
}

static int rotation_row_block(size_t index, const double *const *x, double *r,
                              double *const *jacobians, void *data)
{
    const pose_graph *g = data;
    const size_t d = g->d;
    const double root = sqrt(edge_at(g, index)[g->pose_size]);
    double M[9];
    pose_rotation(d, edge_at(g, index), M);
    for (size_t b = 0; b < d; b++) {
        r[b] = root * x[1][b];
        for (size_t c = 0; c < d; c++) {
            r[b] -= root * x[0][c] * M[c * d + b];
            if (jacobians) {
                jacobians[0][b * d + c] = -root * M[c * d + b];
                jacobians[1][b * d + c] = b == c ? root : 0;
            }
        }
    }
    return 0;
}

static int translation_block(size_t index, const double *const *x, double *r,
                             double *const *jacobians, void *data)
{
    const pose_graph *g = data;
    const size_t d = g->d;
    const double *v = edge_at(g, index), root = sqrt(v[g->pose_size + 1]);
    double R[9];
    pose_rotation(d, g->poses + g->ends[2 * index] * g->pose_size, R);
    for (size_t a = 0; a < d; a++) {
        r[a] = root * (x[1][a] - x[0][a]);
        for (size_t c = 0; c < d; c++)
            r[a] -= root * R[a * d + c] * v[c];
        if (jacobians) {
            jacobians[0][a * d + a] = -root;
            jacobians[1][a * d + a] = root;
        }
    }
    return 0;
}

/* Solves for a vector of each pose, of which the first is at `values` and the others `stride` on.
 */
static ro_status solve_vectors(pose_graph *g, ro_block_fn block, double *values, size_t stride)
{
    const size_t d = g->d;
    ro_block_kind kind = chordal_blocks(g);
    kind.residuals = d;
    kind.block = block;
    double *x = calloc(g->pose_count, d * sizeof *x);
    if (!x)
        return FAIL_MEMORY();
    for (size_t i = 0; i < g->pose_count; i++)
        memcpy(x + i * d, values + i * stride, d * sizeof *x);
    ro_manifold *vector;
    ro_status status = ro_euclidean_create(&vector, d, NULL);
    if (status == RO_OK)
        status = solve_over(vector, g, &kind, NULL, x, NULL);
    for (size_t i = 0; i < g->pose_count; i++)
        memcpy(values + i * stride, x + i * d, d * sizeof *x);
    ro_manifold_destroy(vector);
    free(x);
    return status;
}

/* Along a noisy chain the free matrices shrink geometrically, and in the end are all rounding. */
static ro_status project_rotations(pose_graph *g, const double *matrices, bool *known)
{
    static const double least_size = 1e-8;
    ro_manifold *rotations;
    TRY(ro_rotations_create(&rotations, g->d, NULL));
    for (size_t i = 0; i < g->pose_count; i++) {
        const double *matrix = matrices + i * g->d * g->d;
        double *pose = g->poses + i * g->pose_size, R[9], size = 0;
        for (size_t k = 0; k < g->d; k++)
            size += fabs(matrix[k]);
        known[i] = size > least_size && ro_project_point(rotations, matrix, R) == RO_OK;
        if (known[i] && g->d == 2)
            pose[2] = atan2(R[2], R[0]);
        else if (known[i])
            ro_rotation_to_quaternion(R, pose + 3);
    }
    ro_manifold_destroy(rotations);
    return RO_OK;
}

/* Turns the pose at one end of an edge as the edge says, from the pose at the other. */
static void follow_edge(pose_graph *g, size_t end)
{
    const double *from = g->poses + g->ends[end ^ 1] * g->pose_size, *m = edge_at(g, end / 2);
    double *to = g->poses + g->ends[end] * g->pose_size;
    const double sign = end % 2 ? 1 : -1;
    if (g->d == 2)
        to[2] = from[2] + sign * m[2];
    else
        product(from + 3, (double[]){m[3], sign * m[4], sign * m[5], sign * m[6]}, to + 3);
}

/* The other rotations come from a breadth-first search. Each pose has a list of its edges' ends,
 * which are counted from 1 so that 0 ends a list. */
static ro_status spread_rotations(pose_graph *g, bool *known)
{
    size_t *first = calloc(2 * (g->pose_count + g->edge_count), sizeof *first), queued = 0;
    if (!first)
        return FAIL_MEMORY();
    size_t *queue = first + g->pose_count, *next = queue + g->pose_count;
    for (size_t end = 0; end < 2 * g->edge_count; end++) {
        next[end] = first[g->ends[end]];
        first[g->ends[end]] = end + 1;
    }
    for (size_t i = 0; i < g->pose_count; i++)
        if (known[i])
            queue[queued++] = i;
    for (size_t k = 0; k < queued; k++)
        for (size_t link = first[queue[k]]; link; link = next[link - 1]) {
            const size_t far = (link - 1) ^ 1;
            if (known[g->ends[far]])
                continue;
            follow_edge(g, far);
            known[queue[queued++] = g->ends[far]] = true;
        }
    free(first);
    return RO_OK;
}

ro_status chordal_start(pose_graph *g)
{
    const size_t d = g->d;
    double *matrices = calloc(g->pose_count, d * d * sizeof *matrices);
    bool *known = calloc(g->pose_count, sizeof *known);
    ro_status status = matrices && known ? RO_OK : FAIL_MEMORY();
    for (size_t k = 0; k < g->fixed_count && status == RO_OK; k++)
        pose_rotation(d, g->poses + g->fixed[k] * g->pose_size, matrices + g->fixed[k] * d * d);
    for (size_t row = 0; row < d && status == RO_OK; row++)
        status = solve_vectors(g, rotation_row_block, matrices + row * d, d * d);
    if (status == RO_OK)
        status = project_rotations(g, matrices, known);
    if (status == RO_OK)
        status = spread_rotations(g, known);
    free(matrices);
    free(known);
    if (status == RO_OK)
        status = solve_vectors(g, translation_block, g->poses, g->pose_size);
    return blame("the chordal start", status);
}

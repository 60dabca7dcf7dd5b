#include "tests/problem/blocks/graphs.h"

/* R_j - R_i M, and t_j - t_i - R_i v. */
static int edge(size_t index, const double *const *x, double *r, double *const *jacobians,
                void *data)
{
    const test_graph *g = data;
    const size_t d = g->d == 2 ? 2 : 3, t = d * d;
    const double *m = g->measured + index * g->size;
    for (size_t row = 0; row < g->size; row++) {
        const size_t a = row < t ? row / d : row - t;
        r[row] = x[1][row] - (row < t ? 0 : x[0][row]);
        for (size_t c = 0; c < d; c++) {
            const double entry = row < t ? m[c * d + row % d] : m[t + c];
            r[row] -= x[0][a * d + c] * entry;
            if (jacobians)
                jacobians[0][row * g->size + a * d + c] = -entry;
        }
        if (jacobians) {
            jacobians[0][row * g->size + row] -= row >= t;
            jacobians[1][row * g->size + row] = 1;
        }
    }
    return 0;
}

static void jiggle(const ro_manifold *m, const double *x, double length, double *y)
{
    double u[12];
    assert_ok(ro_random_tangent(m, (uint64_t)(1e9 * fabs(*gaussians(1))), x, u));
    for (size_t k = 0; k < ro_tangent_size(m); k++)
        u[k] *= length;
    assert_ok(ro_exp(m, x, u, y));
}

test_graph *make_graph(size_t d, size_t count, double noise)
{
    test_graph *g = (test_graph *)doubles(sizeof *g);
    const size_t size = d * d + d, edges = 2 * count - 1;
    *g = (test_graph){d,
                      size,
                      count,
                      edges,
                      .ends = (size_t *)doubles(2 * edges),
                      .truth = doubles(count * size),
                      .measured = doubles(edges * size)};
    assert_ok(ro_rigid_motions_create(&g->pose, d, NULL));
    assert_ok(ro_power_create(&g->poses, g->pose, count, NULL));
    assert_ok(ro_random_point(g->pose, 1, g->truth));
    for (size_t i = 1; i < count; i++)
        jiggle(g->pose, g->truth + (i - 1) * size, 1, g->truth + i * size);
    for (size_t e = 0; e < edges; e++) {
        const size_t i = e < count - 1 ? e : e - (count - 1);
        const size_t j = e < count - 1 ? e + 1 : i < count / 2 ? i + 2 + i % 3 : i - 2 - i % 5;
        double inverse[12], exact[12];
        assert_ok(ro_group_inverse(g->pose, g->truth + i * size, inverse));
        assert_ok(ro_group_compose(g->pose, inverse, g->truth + j * size, exact));
        jiggle(g->pose, exact, noise, g->measured + e * size);
        g->ends[2 * e] = i;
        g->ends[2 * e + 1] = j;
    }
    g->kind = (ro_block_kind){edges, 2, size, g->ends, edge, .data = g, .flags = RO_REENTRANT};
    return g;
}

ro_problem *graph_problem(const test_graph *g, size_t fixed_count, const size_t *fixed)
{
    ro_problem *p;
    assert_ok(ro_blocks_problem_create(&p, g->poses, 1, &g->kind, fixed_count, fixed));
    return kept(p);
}

double *near_truth(const test_graph *g, double noise)
{
    double *x = doubles(g->count * g->size);
    for (size_t i = 0; i < g->count; i++)
        jiggle(g->pose, g->truth + i * g->size, noise, x + i * g->size);
    return x;
}

static int plain_cost(const ro_batch *b, double *cost, double *grad, void *data)
{
    const test_graph *g = data;
    for (size_t e = 0; e < g->edge_count; e++) {
        const size_t at[] = {g->ends[2 * e] * g->size, g->ends[2 * e + 1] * g->size};
        double r[12], J[2][144] = {{0}};
        edge(e, (const double *[]){b->x + at[0], b->x + at[1]}, r, (double *[]){J[0], J[1]}, data);
        for (size_t row = 0; row < g->size; row++) {
            *cost += r[row] * r[row] / 2;
            for (size_t k = 0; grad && k < 2 * g->size; k++)
                grad[at[k % 2] + k / 2] += r[row] * J[k % 2][row * g->size + k / 2];
        }
    }
    return 0;
}

ro_problem *plain_problem(const test_graph *g)
{
    ro_problem *p;
    assert_ok(ro_problem_create(&p, g->poses, 1, plain_cost, (void *)g, 0));
    return p;
}

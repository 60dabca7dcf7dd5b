#include "linalg/sparse/symmetric.h"

#include <stdlib.h>

static void lay_out(ro_block_matrix *A, const ro_graph *g, const int *place)
{
    const ro_pattern *p = &A->pattern;
    A->common_size = g->nodes ? (size_t)g->sizes[0] : 0;
    for (size_t i = 0; i < g->nodes; i++) {
        A->start[place[i] + 1] = (size_t)g->sizes[i];
        A->common_size = g->sizes[i] == g->sizes[0] ? A->common_size : 0;
    }
    for (size_t j = 0; j < g->nodes; j++)
        A->start[j + 1] += A->start[j];
    A->order = A->start[g->nodes];
    for (size_t j = 0; j < g->nodes; j++) {
        for (int k = p->first[j]; k < p->first[j + 1]; k++) {
            A->depth[k] = A->height[j];
            A->height[j] += (int)ro_node_size(A, (size_t)p->rows[k]);
        }
        A->panel[j] = A->entries;
        A->entries += (size_t)A->height[j] * ro_node_size(A, j);
    }
}

ro_status ro_block_matrix_lay_out(ro_block_matrix *A, const ro_graph *g, const int *place)
{
    A->start = calloc(g->nodes + 1, sizeof *A->start);
    A->panel = calloc(g->nodes + 1, sizeof *A->panel);
    A->height = calloc(g->nodes + 1, sizeof *A->height);
    A->depth = calloc((size_t)A->pattern.first[g->nodes] + 1, sizeof *A->depth);
    if (!A->start || !A->panel || !A->height || !A->depth)
        return ro_no_memory();
    lay_out(A, g, place);
    A->values = calloc(A->entries + RO_PANEL_SLACK, sizeof *A->values);
    return A->values ? RO_OK : ro_no_memory();
}

void ro_block_matrix_free(ro_block_matrix *A)
{
    ro_pattern_free(&A->pattern);
    free(A->start);
    free(A->panel);
    free(A->height);
    free(A->depth);
    free(A->values);
}

static double *diagonal_entry(const ro_block_matrix *A, size_t node, size_t k)
{
    return A->values + A->panel[node] + k * ((size_t)A->height[node] + 1);
}

void ro_block_matrix_get_diagonal(const ro_block_matrix *A, double *diagonal)
{
    for (size_t j = 0; j < A->pattern.nodes; j++)
        for (size_t k = 0; k < ro_node_size(A, j); k++)
            *diagonal++ = *diagonal_entry(A, j, k);
}

void ro_block_matrix_set_diagonal(ro_block_matrix *A, const double *diagonal)
{
    for (size_t j = 0; j < A->pattern.nodes; j++)
        for (size_t k = 0; k < ro_node_size(A, j); k++)
            *diagonal_entry(A, j, k) = *diagonal++;
}

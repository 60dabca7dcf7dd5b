/* Sparse symmetric matrices of dense blocks, and their factors, in the form of kernels/panels.h. */
#ifndef RO_LINALG_SPARSE_SYMMETRIC_H
#define RO_LINALG_SPARSE_SYMMETRIC_H

#include "linalg/sparse/pattern.h"

/* Gives a zeroed A, whose pattern is set, the rest. Node i of the graph is at place[i]. Free the
 * matrix, which frees its pattern, whatever the status. */
ro_status ro_block_matrix_lay_out(ro_block_matrix *A, const ro_graph *g, const int *place);
void ro_block_matrix_free(ro_block_matrix *A);

/* Block (i, j) of the pattern, for i >= j. Its columns are A->height[j] apart. */
static inline double *ro_block_at(const ro_block_matrix *A, size_t i, size_t j)
{
    const ro_pattern *p = &A->pattern;
    int k = p->first[j];
    for (int left = i == j ? 1 : p->first[j + 1] - k; left > 1; left -= left / 2)
        k += p->rows[k + left / 2] <= (int)i ? left / 2 : 0;
    return A->values + A->panel[j] + A->depth[k];
}

void ro_block_matrix_get_diagonal(const ro_block_matrix *A, double *diagonal);
void ro_block_matrix_set_diagonal(ro_block_matrix *A, const double *diagonal);

#endif

/* Kernels on sparse matrices of small dense blocks. */
#ifndef RO_KERNELS_PANELS_H
#define RO_KERNELS_PANELS_H

#include "linalg/kernels/kernels.h"

/* Which blocks of a triangle are stored, the diagonal ones among them: block column j has the
 * rising rows from rows[first[j]] to before rows[first[j + 1]]. */
typedef struct {
    size_t nodes;
    int *first, *rows;
} ro_pattern;

/* The kernels move four doubles at a time, and so reach up to this far past an array's end. */
enum { RO_PANEL_SLACK = 8 };

/* A lower triangle of blocks. Each block column is a column-major panel, with the whole of its
 * diagonal block, so the values are in compressed-column order. */
typedef struct {
    ro_pattern pattern;
    size_t order, entries;
    size_t common_size; /* of every node, or 0 */
    size_t *start;      /* each node's first row, and then the order */
    size_t *panel;      /* where each panel begins in `values` */
    int *height;        /* of each panel */
    int *depth;         /* of each block of the pattern within its panel */
    double *values;
} ro_block_matrix;

static inline size_t ro_node_size(const ro_block_matrix *A, size_t node)
{
    return A->start[node + 1] - A->start[node];
}

/* The rows of a block, in a factorization's work. */
static inline size_t ro_padded_rows(size_t rows)
{
    return (rows + 3) / 4 * 4;
}

typedef struct {
    double *column;   /* room for any panel of L, with each block's rows padded */
    int *slot;        /* for each node, where its block is in that */
    int *head, *next; /* for each node, the list of the columns that have its row next */
    int *cursor;      /* and that block of each */
} ro_factor_work;

enum { RO_MOST_ABSORBED = 32 }; /* rows at a time */

struct ro_panel_kernels {
    /* y += A x, for the symmetric A. */
    void (*multiply)(const ro_block_matrix *A, const double *x, double *y);

    /* A = L L^T, given the pattern of L, which gets the reciprocals of its diagonal entries. False
     * unless A is positive definite. */
    bool (*factor)(const ro_block_matrix *A, ro_block_matrix *L, const ro_factor_work *work);

    /* R^T R += B^T B by Householder's reflections, for the upper triangle R of order n and m rows
     * B, which are destroyed. Rows are padded, and R is zero below its diagonal. */
    void (*absorb)(size_t n, double *R, size_t m, double *B);

    /* x = L^-1 x, and x = L^-T x. */
    void (*forward)(const ro_block_matrix *L, double *x);
    void (*backward)(const ro_block_matrix *L, double *x);

    /* C = alpha A B, for m x k and k x n entries and for sizes too small for ro_kernels.multiply.
     * The rows of B and C are b_row and c_row apart, and B has slack. */
    void (*product)(size_t m, size_t k, size_t n, double alpha, const ro_operand *a,
                    const double *b, size_t b_row, double *c, size_t c_row);
};

#endif

/* What a problem of residual blocks holds, and how its blocks are evaluated. */
#ifndef RO_PROBLEM_BLOCKS_BLOCKS_H
#define RO_PROBLEM_BLOCKS_BLOCKS_H

#include "linalg/kernels/panels.h"
#include "problem/blocks/factors.h"
#include "problem/problem.h"

#include <riemopt/blocks.h>

enum { RO_MOST_ARITY = 64 };

/* A kind of block. `given` points to the kind's own copies; its information matrices are replaced
 * by roots W, with W^T W the same. */
typedef struct {
    ro_block_kind given;
    char name[64];
    size_t first_term;
    size_t batch_size;              /* the most blocks that are evaluated together */
    size_t dimension, ambient_size; /* of a block's factors together */
    size_t scratch;                 /* for a batch */
    struct {
        size_t point_size, ambient_size, coordinate, dimension;
    } slots[RO_MOST_ARITY];
} ro_kind;

/* Checks and copies. Free the kind whatever the status. */
ro_status ro_kind_init(ro_kind *kind, size_t index, const ro_block_kind *given,
                       const ro_block_factors *factors);
void ro_kind_free(ro_kind *kind);

typedef struct {
    const ro_manifold *manifold;
    ro_block_factors factors;
    size_t kind_count, terms, nodes;
    ro_kind *kinds;
    bool reentrant;
    bool differenced;  /* whether some kind has no Jacobians */
    bool owns_data;    /* of the kinds */
    size_t round_size; /* doubles that hold the results of the batches that run side by side */
} ro_blocks;

/* NULL for any other problem. */
const ro_blocks *ro_blocks_of(const ro_problem *p);

/* ---- A batch of blocks of one kind (batch.c) */

typedef struct {
    const ro_blocks *blocks;
    const ro_kind *kind;
    const ro_point *x;
    const double *bases;  /* at x; NULL if no derivatives are wanted */
    bool euclidean;       /* whether Euclidean gradients are wanted too */
    const ro_point *held; /* if not NULL, the residuals are taken there, and only J at x */
    size_t count;
    size_t indices[RO_BLOCK_BATCH];
} ro_kind_batch;

static inline const ro_block_factor *ro_batch_factor(const ro_kind_batch *b, size_t k, size_t slot)
{
    const ro_block_kind *given = &b->kind->given;
    return &b->blocks->factors.list[given->factors[b->indices[k] * given->arity + slot]];
}

/* The callback's residuals r, and Jacobians unless they are NULL, at the gathered values x. */
ro_status ro_batch_call(const ro_kind_batch *b, double *const *x, double *r,
                        double *const *jacobians, ro_workspace *w);

/* The blocks' values in each slot, and zeroed Jacobians unless that is NULL, in new scratch. */
void ro_batch_gather(const ro_kind_batch *b, double **x, double **jacobians, ro_workspace *w);

/* For each block the matrix [J r], with J in tangent coordinates and 0 for a fixed factor; or r
 * alone, if there are no bases. Nothing is weighted yet. `jacobians` gets the callback's, in
 * new scratch; if it is NULL, differences stand in. */
ro_status ro_batch_linearize(const ro_kind_batch *b, double **jacobians, double *out,
                             ro_workspace *w);

/* The columns of one slot in those matrices, by differences about x and r (differences.c). */
ro_status ro_batch_difference(const ro_kind_batch *b, size_t slot, double *const *x,
                              const double *r, double *out, ro_workspace *w);

/* Makes the batch a few blocks from all over its kind. */
void ro_batch_spread(ro_kind_batch *b);

/* Whether the residuals are affine along one coordinate of a slot, the others held (differences.c).
 */
ro_status ro_batch_is_straight(const ro_kind_batch *b, size_t slot, size_t coordinate,
                               bool *straight, ro_workspace *w);

/* ---- Sums over blocks (pass.c) */

/* With J and r weighted, a block gives nothing; r^T [J r]; the rows of [J^T J  J^T r], and then
 * its cost, and room for its Euclidean gradient; or the rows of J. */
typedef enum { RO_COSTS, RO_GRADIENTS, RO_NORMALS, RO_ROWS } ro_products;

static inline size_t ro_products_size(const ro_kind *kind, ro_products wanted)
{
    const size_t n = kind->dimension;
    return wanted == RO_NORMALS     ? n * (n + 1) + 1 + kind->ambient_size
           : wanted == RO_ROWS      ? n * kind->given.residuals
           : wanted == RO_GRADIENTS ? n + 1
                                    : 0;
}

typedef struct {
    ro_products wanted;
    double *bases; /* for the pass to fill, unless only costs are wanted */
    /* Takes the products of a batch's blocks. It is called on one thread, in the terms' order. */
    ro_status (*add)(void *sum, const ro_kind_batch *b, const double *products);
    void *sum;
    const bool *euclidean; /* for each kind, as in a batch; may be NULL */
    const ro_point *held;  /* as in a batch */
} ro_block_pass;

/* The `add` of RO_GRADIENTS, for a tangent vector in the metrics of the leaves, unweighted. */
ro_status ro_blocks_add_gradients(void *grad, const ro_kind_batch *b, const double *products);

/* *cost = that of the terms, on the threads of terms->workspace. */
ro_status ro_blocks_run(const ro_blocks *blocks, const ro_batch *terms, const ro_block_pass *pass,
                        double *cost);

/* Runs fn on ranges of the factors, over threads. */
ro_status ro_blocks_each_factor(const ro_blocks *blocks, ro_chunk_fn fn, void *context,
                                ro_workspace *w);

/* The bases at x of all the factors that move. */
ro_status ro_blocks_find_bases(const ro_blocks *blocks, const ro_point *x, double *bases,
                               ro_workspace *w);

#endif

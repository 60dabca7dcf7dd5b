/* Sparse least squares: a cost made of residual blocks, each of which touches a few factors,
 *
 *     cost = sum over the blocks of  loss(weight r^T information r) / 2.
 *
 * The factors are the copies in a power, or the factors of a product, where a power counts as its
 * copies: in the product of 10 poses and 500 points, the first point is factor 10. */
#ifndef RIEMOPT_BLOCKS_H
#define RIEMOPT_BLOCKS_H

#include <riemopt/problem.h>

RO_BEGIN_API

/* Sets the residuals r of block `index` of its kind, whose factors have the values x[0], x[1] and
 * so on. Unless `jacobians` is NULL, jacobians[s] has a row for each residual, which starts at zero
 * and is to hold its Euclidean gradient with respect to x[s]: 9 numbers for a rotation in space.
 * It returns as a cost does. */
typedef int (*ro_block_fn)(size_t index, const double *const *x, double *r,
                           double *const *jacobians, void *data);

/* The same for many blocks of a kind. Each array holds those of the blocks, one after another. */
typedef struct {
    size_t count; /* at most RO_BLOCK_BATCH */
    const size_t *indices;
    const double *const *x;
    double *r;
    double *const *jacobians;
    ro_workspace *workspace; /* free for the callback to use */
} ro_block_batch;

enum { RO_BLOCK_BATCH = 32 };

typedef int (*ro_block_batch_fn)(const ro_block_batch *b, void *data);

/* A robust loss of a block's squared norm s, which is like s well below scale^2. It sets *slope to
 * its derivative, which must not be negative. */
typedef double (*ro_loss_fn)(double s, double scale, double *slope);

/* s up to scale^2 and then 2 scale sqrt(s) - scale^2; and scale^2 log(1 + s / scale^2). They need
 * s >= 0, scale > 0 and a `slope` to set, and cannot fail. */
double ro_huber_loss(double s, double scale, double *slope);
double ro_cauchy_loss(double s, double scale, double *slope);

/* Blocks that share a callback. Leave what you do not need zero. The arrays are copied. */
typedef struct {
    size_t count;          /* of blocks */
    size_t arity;          /* factors in a block */
    size_t residuals;      /* in a block */
    const size_t *factors; /* count x arity; those in one column have the same sizes */

    ro_block_fn block; /* one of these two */
    ro_block_batch_fn batch;
    void *data;
    unsigned flags; /* RO_REENTRANT; RO_COST_ONLY if differences are to stand in for Jacobians */

    const double *weights;     /* count, not negative */
    const double *information; /* count x residuals x residuals, symmetric positive semidefinite */
    ro_loss_fn loss;
    double loss_scale; /* above 0 if there is a loss */

    const char *name;            /* for messages */
    size_t scratch;              /* the most that `batch` takes from ro_scratch */
    void (*destroy)(void *data); /* called by ro_problem_destroy, and not if creation fails */
    size_t reserved[6];
} ro_block_kind;

/* A problem whose terms are the blocks, kind after kind, of which there must be one at least. m and
 * the kinds' `data` must outlive it. The `fixed_count` factors that `fixed` lists keep their
 * values, as do those in no block; `fixed` may be NULL if there are none. None need be fixed: a
 * direction in which the cost does not change is found, and left alone. RO_BAD_ARGUMENT names the
 * kind and the block, and there is no other status but RO_NO_MEMORY. */
ro_status ro_blocks_problem_create(ro_problem **p, const ro_manifold *m, size_t kind_count,
                                   const ro_block_kind *kinds, size_t fixed_count,
                                   const size_t *fixed);

/* The joint covariance of `count` factors at a minimum x, given the fixed ones: their part of the
 * inverse of J^T J, where J has the blocks' weights and the slopes of their losses. `covariance` is
 * square, over their entries in a tangent vector, in the order listed. A fixed factor's is 0.
 *
 * RO_UNDEFINED if the cost does not rise in some direction, as where no pose is fixed; for a factor
 * in no block; or if a callback rejects x. RO_NOT_ON_MANIFOLD for x; RO_CANCELLED from a callback;
 * RO_UNSUPPORTED for a problem that is not made of blocks, or has constraints or an l1 term. */
ro_status ro_blocks_covariance(const ro_problem *p, const double *x, size_t count,
                               const size_t *factors, double *covariance);

RO_END_API

#endif

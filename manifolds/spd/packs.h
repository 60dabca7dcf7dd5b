/* Many real SPD matrices against one, a pack of them at a time (see linalg/kernels/kernels.h). */
#ifndef RO_SPD_PACKS_H
#define RO_SPD_PACKS_H

#include "geometry/thread_pool.h"
#include "linalg/kernels/kernels.h"
#include "manifolds/spd/affine.h"

typedef struct {
    const ro_manifold *manifold;
    const ro_pack_kernels *kernels;
    size_t n, lanes;
    size_t count;
    const double *matrices;
    const double *weights; /* NULL for ones */
} ro_stack;

ro_stack ro_stack_of(const ro_manifold *m, size_t count, const double *matrices,
                     const double *weights);

/* A pool with the scratch for what follows, and sums up to 2 n^2 wide. */
ro_status ro_stack_pool(const ro_stack *s, size_t threads, ro_thread_pool **pool);

/* The grain for work of `cubes` n^3 operations on each matrix; a whole number of packs. */
size_t ro_stack_grain(const ro_stack *s, size_t cubes);

/* The matrices of a pack. Lanes past `count` repeat the last one, with no weight. */
typedef struct {
    size_t count;
    size_t indices[RO_MOST_LANES];
    const double *matrices[RO_MOST_LANES];
    double weights[RO_MOST_LANES];
} ro_pack;

/* The pack that begins at position `at` of `indices`, or of the whole stack if that is NULL. */
ro_pack ro_stack_pack(const ro_stack *s, const size_t *indices, size_t at, size_t end);

/* A pack in scratch: of zeros, or with the n x n matrix in every lane. */
double *ro_pack_zeros(const ro_stack *s, size_t entries, ro_workspace *w);
double *ro_pack_spread(const ro_stack *s, const double *matrix, ro_arena *a);

/* Checks every matrix, blaming "name index". `sums` gets the lower triangles of sum w A and of
 * sum w A^-1, one after the other. */
ro_status ro_stack_survey(const ro_stack *s, const char *name, ro_thread_pool *pool, size_t threads,
                          double *sums);

/* A point, spread over the lanes. */
typedef struct {
    const ro_point *x;
    const double *values, *whitener;
} ro_pack_base;

/* Takes two packs and a matrix from the arena. */
ro_pack_base ro_pack_base_of(const ro_stack *s, const ro_point *x, ro_arena *a);

/* The kernel `relate` on `packed`, with the lanes that it does not trust done again carefully. */
ro_status ro_pack_relate(const ro_stack *s, const ro_pack_base *base, const ro_pack *pack,
                         const double *packed, double *logs, double *vectors, ro_workspace *w);

#endif

/* A set of definite matrices, a few packs of them at a time (see linalg/kernels/kernels.h). */
#ifndef RO_SPD_PACKS_H
#define RO_SPD_PACKS_H

#include "geometry/thread_pool.h"
#include "linalg/packs/choose.h"
#include "manifolds/spd/affine.h"

typedef struct {
    const ro_manifold *manifold;
    const ro_pack_kernels *kernels;
    ro_field field;
    size_t n;
    size_t size;  /* of a matrix, in doubles */
    size_t lanes; /* of a pack */
    size_t width; /* of a group: the lanes that the eigensolver takes at once */
    size_t count;
    const double *matrices;
    const double *weights; /* NULL for ones */
} ro_cone_set;

ro_cone_set ro_cone_set_of(const ro_manifold *m, size_t count, const double *matrices,
                           const double *weights);

static inline ro_mat ro_cone_set_matrix(const ro_cone_set *s, const double *values)
{
    return ro_mat_view(s->field, values, s->n, s->n);
}

/* A pool with the scratch for what follows, and sums of up to two matrices and two numbers. */
ro_status ro_cone_set_pool(const ro_cone_set *s, size_t threads, ro_thread_pool **pool);

/* The grain for work of `cubes` n^3 operations on each matrix; a whole number of groups. */
size_t ro_cone_set_grain(const ro_cone_set *s, size_t cubes);

enum { RO_WIDEST_GROUP = RO_PACKS_ABREAST * RO_MOST_LANES };

/* The matrices of a group. Lanes past `count` repeat the last one, with no weight. */
typedef struct {
    size_t count, packs;
    size_t indices[RO_WIDEST_GROUP];
    const double *matrices[RO_WIDEST_GROUP];
    double weights[RO_WIDEST_GROUP];
} ro_lane_group;

/* The group that begins at position `at` of `indices`, or of the whole set if that is NULL. */
void ro_cone_set_group(const ro_cone_set *s, const size_t *indices, size_t at, size_t end,
                       ro_lane_group *g);

/* Its Hermitian parts, as packs. The second form doubts the lanes that may be asymmetric. */
void ro_pack_load(const ro_cone_set *s, const ro_lane_group *g, double *packs);
unsigned ro_pack_load_checked(const ro_cone_set *s, const ro_lane_group *g, double *packs);

/* A pack in scratch: of `size` zeros, or with the matrix in every lane. */
double *ro_pack_zeros(const ro_cone_set *s, size_t size, ro_workspace *w);
double *ro_pack_spread(const ro_cone_set *s, const double *matrix, ro_arena *a);

/* Sets lane l of packs of `size` doubles that lie one after another. */
void ro_pack_put(const ro_cone_set *s, size_t size, const double *values, size_t l, double *packs);

/* Checks every matrix, blaming "name index". `sums` gets the lower triangles of sum w A and of
 * sum w A^-1, one after the other. */
ro_status ro_cone_set_survey(const ro_cone_set *s, const char *name, ro_thread_pool *pool,
                             size_t threads, double *sums);

/* x = an estimate of the affine-invariant mean, given those sums. */
ro_status ro_affine_estimate_mean(const ro_cone_set *s, const double *sums, ro_thread_pool *pool,
                                  double *x, ro_workspace *w);

/* A point, spread over the lanes. */
typedef struct {
    const ro_point *x;
    const double *values, *whitener;
} ro_pack_base;

/* Takes two packs and a matrix from the arena. */
ro_pack_base ro_pack_base_of(const ro_cone_set *s, const ro_point *x, ro_arena *a);

/* The kernel of this name on a group's packs, with its doubtful lanes done again by the SVD. */
ro_status ro_pack_generalized_eigen(const ro_cone_set *s, const ro_pack_base *base,
                                    const ro_lane_group *g, const double *packs, double *logs,
                                    double *vectors, ro_workspace *w);

#endif

/* What manifolds, points and workspaces hold. Inside the library they are no secret. */
#ifndef RO_GEOMETRY_MANIFOLD_H
#define RO_GEOMETRY_MANIFOLD_H

#include "base/arena.h"
#include "base/status.h"

#include <gsl/gsl_rng.h>
#include <riemopt/combinators.h>
#include <riemopt/vtable.h>

/* BLAS counts with an int. */
#define RO_MOST_ENTRIES ((size_t)INT32_MAX)

/* A point may also stand on the stack, over memory that it does not own. */
struct ro_point {
    const ro_manifold *manifold;
    double *values;
    double *factors;
};

typedef struct ro_tree ro_tree;
typedef struct ro_embedding ro_embedding;
typedef struct ro_stand_ins ro_stand_ins;
typedef struct ro_group_law ro_group_law;

struct ro_manifold {
    ro_manifold_ops ops; /* with the defaults filled in */
    ro_manifold_sizes sizes;
    _Atomic(ro_workspace *) *spare; /* see ro_workspace_borrow */
    void *data;
    ro_tree *tree; /* the factors of a product or a power; else NULL */
    ro_run itself;
    ro_embedding *embedding;       /* NULL unless its distances follow from chords */
    const ro_group_law *law;       /* NULL unless it is a group */
    const ro_stand_ins *stand_ins; /* NULL for none; see stand_in.h */
    const ro_manifold *original;   /* for which it stands in, or NULL */
};

/* Of points that lie one after another from x, the one at `index`. */
static inline ro_point ro_point_after(const ro_point *x, size_t index)
{
    const ro_manifold_sizes *sizes = &x->manifold->sizes;
    return (ro_point){x->manifold, x->values + index * sizes->point_size,
                      x->factors + index * sizes->factors_size};
}

struct ro_workspace {
    ro_arena arena;
    gsl_rng rng;
    uint64_t rng_state;
    size_t threads;

    /* For the evaluation of a problem. */
    struct ro_thread_pool *pool; /* of a reentrant callback */
    double term_seconds;         /* what a term last took */
    const ro_point *stamped;     /* the point whose ro_batch_stamp is known */
    uint64_t stamp;
};

/* Refuses a matrix shape with a zero, or with more entries than RO_MOST_ENTRIES. */
ro_status ro_check_shape(size_t rows, size_t cols);

/* RO_UNSUPPORTED, with the name of the first of `capabilities` that m lacks. */
ro_status ro_manifold_require(const ro_manifold *m, unsigned capabilities);

/* Renews the factors, after a write to x->values. */
ro_status ro_point_refresh(ro_point *x, ro_workspace *w);

/* x = a point over the caller's array, with its factors in scratch, after the cheap checks. */
ro_status ro_point_wrap(ro_point *x, const ro_manifold *m, const double *values, ro_workspace *w);

/* The fused steps of the vtable, and their defaults. */
ro_status ro_point_extrapolate(const ro_point *x, const ro_point *from, double t, ro_point *y,
                               ro_workspace *w);
ro_status ro_point_retract_carried(const ro_point *x, const double *u, const ro_point *from,
                                   const double *v, ro_point *y, ro_workspace *w);
ro_status ro_default_extrapolate(const ro_point *x, const ro_point *from, double t, double *y,
                                 ro_workspace *w);
ro_status ro_default_retract_carried(const ro_point *x, const double *u, const ro_point *from,
                                     const double *v, double *y, ro_workspace *w);

void ro_default_basis(const ro_point *x, double *basis, ro_workspace *w);

/* A point with no value, in scratch. */
ro_point ro_point_scratch(const ro_manifold *m, ro_workspace *w);

/* The scratch of a workspace for m: one operation, and a few points and vectors around it. */
size_t ro_workspace_size(const ro_manifold *m);
ro_status ro_workspace_create_sized(ro_workspace **w, size_t size, uint64_t seed);
void ro_workspace_seed(ro_workspace *w, uint64_t seed);

/* A manifold keeps one workspace between calls of the array functions, so that a loop over them
 * allocates nothing. A thread that finds it taken makes its own. */
ro_status ro_workspace_borrow(ro_workspace **w, const ro_manifold *m);
void ro_workspace_return(ro_workspace *w, const ro_manifold *m);

#endif

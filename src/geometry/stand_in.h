/* A stand-in is a manifold with arrays of the sizes of another's, whose geometry serves a solver
 * better. Callbacks still see the original's points. */
#ifndef RO_GEOMETRY_STAND_IN_H
#define RO_GEOMETRY_STAND_IN_H

#include "geometry/manifold.h"

typedef enum {
    /* Of a quotient. It has the same metric and gradients, and spares the horizontal projections,
     * which are ill-conditioned where the orbits shrink. */
    RO_TOTAL_SPACE,
    /* Of an open set: a smooth manifold of roots, whose squares fill the set's closure (Levin,
     * Kileel and Boumal, 2024). There a minimum on the boundary is an ordinary one, and a point
     * that should leave it is a saddle. */
    RO_CLOSURE,
    RO_ROLES
} ro_role;

/* Between a leaf m of an open set and its roots y. A map that is NULL copies. */
typedef struct {
    ro_status (*root)(const ro_point *x, double *y, ro_workspace *w);
    /* x = the square of y: a point of m, moved `inward` by that share if it has a size. */
    void (*square)(const ro_manifold *m, const double *y, double inward, double *x);
    /* A Euclidean gradient at the square becomes that at y. */
    void (*pull_back)(const ro_manifold *m, const double *y, double *egrad, ro_workspace *w);
    /* A Riemannian gradient at x becomes a Euclidean one. Returns false if it has too few digits so
     * near the boundary. */
    bool (*lower)(const ro_point *x, double *grad, ro_workspace *w);
    bool is_cone; /* a point times any positive number is one too */
} ro_roots;

/* The manifolds that make up a stand-in. It is the last, and there is none if `count` is 0. */
typedef struct {
    size_t count;
    ro_manifold **parts;
} ro_stand_in;

/* Adds the stand-in for m, or nothing, to s. */
typedef ro_status ro_stand_in_fn(ro_stand_in *s, const ro_manifold *m, ro_role role);

/* How far a point is from the boundary, over its size: 1 at most, and 0 if there is no telling. */
typedef struct {
    double of_set;
    double of_rank;   /* where the boundary has a lower rank than was asked for */
    double of_factor; /* where a lower rank is allowed, and only slows a method down */
} ro_depth;

struct ro_stand_ins {
    ro_stand_in_fn *add[RO_ROLES];                         /* NULL for none */
    ro_depth (*depth)(const ro_point *x, ro_workspace *w); /* NULL without a boundary */
    const ro_roots *roots;                                 /* of a leaf with a closure */
};

/* Free s in either case. */
ro_status ro_stand_in_create(ro_stand_in *s, const ro_manifold *m, ro_role role);
void ro_stand_in_free(ro_stand_in *s);

static inline ro_manifold *ro_stand_in_last(const ro_stand_in *s)
{
    return s->count ? s->parts[s->count - 1] : NULL;
}

/* Calls m's own ro_stand_in_fn, if it has one. */
ro_stand_in_fn ro_stand_in_add;

/* Room for one more part, for a create function to fill. NULL if there is no memory. */
ro_manifold **ro_stand_in_next(ro_stand_in *s);

ro_depth ro_point_depth(const ro_point *x, ro_workspace *w);

/* x as a point of the manifold that its own stands in for, in scratch; or else x itself. */
const ro_point *ro_point_original(const ro_point *x, ro_workspace *w);

extern const ro_stand_ins ro_product_stand_ins;

#endif

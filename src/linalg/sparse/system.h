/* A run of systems (H + damping D) x = b, where H is sparse and positive semidefinite and changes a
 * little from one to the next, and D is diagonal, about as H's diagonal is. */
#ifndef RO_LINALG_SPARSE_SYSTEM_H
#define RO_LINALG_SPARSE_SYSTEM_H

#include "linalg/sparse/cholesky.h"

typedef struct {
    ro_block_matrix H; /* for the caller to fill, */
    double *scale;     /* and D, which is positive; then it calls ro_system_changed */
    bool indefinite;   /* whether H may be: then a solve that finds so is RO_UNDEFINED */
    int *place;        /* of each node of the graph in H and the vectors */

    bool singular;                     /* as far as the last solve could tell */
    size_t factorizations, iterations; /* so far */

    /* The solver's alone. */
    ro_cholesky cholesky;
    double price;        /* of a factorization, in iterations preconditioned by one */
    double jacobi_left;  /* iterations before a factorization is worth its price */
    double shift;        /* times D: what keeps a factorization of a singular H from failing */
    double damping;      /* of the factorization */
    bool factored, same; /* whether there is one; and of the present H */
    size_t last_iterations;
    bool *held; /* the pivots that are zero but for the shift */
    double *factored_scale, *jacobi, *residual, *direction, *product, *preconditioned;
} ro_system;

/* Orders the graph and takes the memory. Free the system whatever the status. */
ro_status ro_system_init(ro_system *s, const ro_graph *g);
void ro_system_free(ro_system *s);

static inline void ro_system_changed(ro_system *s)
{
    s->same = false;
}

/* x solves the system to about the relative `accuracy`, in the norm of its matrix. Where H is
 * singular, and b in its range, x is one of the solutions. */
ro_status ro_system_solve(ro_system *s, double damping, double accuracy, const double *b,
                          double *x);

#endif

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
    ro_status (*poll)(void *owner); /* may be NULL; an error from it ends a solve */
    void *owner;

    /* As far as the last solve could tell. */
    bool singular;
    bool blurred;    /* H has eigenvalues near its rounding errors, which cannot be told from 0 */
    double withheld; /* a bound below what b . x lacks, should the null space not be one */
    size_t factorizations, iterations; /* so far */

    /* The solver's alone. */
    ro_cholesky cholesky;
    double price;        /* of a factorization, in iterations preconditioned by one */
    double jacobi_left;  /* iterations before a factorization is worth its price */
    double shift;        /* times D: what keeps a factorization of a singular H from failing */
    double damping;      /* of the factorization */
    bool factored, same; /* whether there is one; and of the present H */
    bool from_rows;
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

/* For a change after which the last factor is of no use. */
void ro_system_forget(ro_system *s);

/* x solves the system to about the relative `accuracy`, in the norm of its matrix. Where H is
 * singular, and b in its range, x is one of the solutions. */
ro_status ro_system_solve(ro_system *s, double damping, double accuracy, const double *b,
                          double *x);

/* H = J^T J, by the rows of J. */
typedef struct {
    ro_rows_fn list;
    void *data;
    double shift; /* times D: above what the errors of J can add to a null space */
} ro_system_rows;

/* The same to rounding, also where H is blurred. It needs a system that can be factored, as is one
 * that a solve has found blurred or withholding. */
ro_status ro_system_solve_by_rows(ro_system *s, const ro_system_rows *rows, double damping,
                                  const double *b, double *x);

#endif

/* Making the samples symmetric and positive definite, or saying what would. */
#ifndef MEAN_DEFINITE_H
#define MEAN_DEFINITE_H

#include "compare/sample_set.h"

/* Start with the first two members, and free the basis after a failure too. */
typedef struct {
    double shrinkage;
    bool reduce;
    size_t n, rank; /* the order of the fitted matrices as read, and as worked on */
    double *basis;  /* with `reduce`: rank x n, and then its adjoint */
} conditioning;

/* Symmetrizes, reduces and shrinks each matrix. Refuses, by its index, one that is then not
 * definite. The first call sets the basis, which later ones use. It meets the other ranks. */
ro_status make_definite(conditioning *c, sample_set *s);

/* A copy of a stack that was worked on, with the order of the input. */
ro_status restore_order(const conditioning *c, const array *stack, array *restored);

#endif

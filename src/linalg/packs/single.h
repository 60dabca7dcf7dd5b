/* The pack kernels with one lane, for matrices that are large or few. */
#ifndef RO_LINALG_PACKS_SINGLE_H
#define RO_LINALG_PACKS_SINGLE_H

#define SCALAR_LANES
#include "linalg/decompose.h"
#include "linalg/kernels/entry.h"
#include "linalg/kernels/form.h"
#include "linalg/packs/choose.h"

static ro_mat view(size_t n, const entry *a)
{
    return ro_mat_view((ro_field)PARTS, (const double *)a, n, n);
}

static void multiply(size_t n, const entry *a, const entry *b, entry *c, unsigned form)
{
    ro_mat A = view(n, a), B = view(n, b);
    A.triangular = form & (A_UPPER | A_LOWER);
    B.triangular = form & B_LOWER;
    (form & C_LOWER ? ro_mat_mul_lower : ro_mat_mul)(1, form & A_TRANSPOSED ? ro_adj(A) : A,
                                                     form & B_TRANSPOSED ? ro_adj(B) : B,
                                                     form & C_ADD ? 1 : 0, view(n, c));
}

static void symmetrize(size_t n, entry *a)
{
    ro_mat_sym(view(n, a));
}

static void mirror(size_t n, entry *a)
{
    ro_mat_mirror(view(n, a));
}

static void whiten(size_t n, const entry *whitener, entry *a, ro_arena *arena)
{
    ro_mat_lower_congruence(view(n, whitener), view(n, a), view(n, a), arena);
}

static unsigned cholesky(size_t n, entry *a)
{
    return ro_mat_cholesky(view(n, a));
}

static void invert_lower(size_t n, entry *l)
{
    ro_mat_invert_lower(view(n, l));
}

static unsigned eigen(size_t n, size_t packs, entry *a, lane *values, bool vectors, ro_arena *arena)
{
    unsigned good = 0;
    for (size_t p = 0; p < packs; p++)
        if ((vectors ? ro_mat_eigh : ro_mat_eigenvalues)(view(n, a + p * n * n), values + p * n,
                                                         arena))
            good |= 1U << p;
    return good;
}

#include "linalg/kernels/packs.h"

#endif

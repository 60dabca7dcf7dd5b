/* The pack kernels with one lane, for matrices that are large or few. */
#define SCALAR_LANES
#include "linalg/decompose.h"
#include "linalg/kernels/form.h"
#include "linalg/kernels/lane.h"

static void multiply(size_t n, const lane *a, const lane *b, lane *c, unsigned form)
{
    ro_mat A = ro_mat_real(a, n, n);
    const ro_mat B = ro_mat_real(b, n, n);
    A.triangular = form & A_UPPER;
    (form & C_LOWER ? ro_mat_mul_lower : ro_mat_mul)(1, form & A_TRANSPOSED ? ro_adj(A) : A,
                                                     form & B_TRANSPOSED ? ro_adj(B) : B,
                                                     form & C_ADD ? 1 : 0, ro_mat_real(c, n, n));
}

static void symmetrize(size_t n, lane *a)
{
    ro_mat_sym(ro_mat_real(a, n, n));
}

static void mirror(size_t n, lane *a)
{
    ro_mat_mirror(ro_mat_real(a, n, n));
}

static void whiten(size_t n, const lane *whitener, lane *a, ro_arena *arena)
{
    ro_mat_lower_congruence(ro_mat_real(whitener, n, n), ro_mat_real(a, n, n), ro_mat_real(a, n, n),
                            arena);
}

static unsigned invert_factor(size_t n, lane *a)
{
    if (!ro_mat_cholesky(ro_mat_real(a, n, n)))
        return 0;
    ro_mat_invert_lower(ro_mat_real(a, n, n));
    return ALL_LANES;
}

static unsigned eigen(size_t n, lane *a, lane *values, bool vectors, ro_arena *arena)
{
    return (vectors ? ro_mat_eigh : ro_mat_eigenvalues)(ro_mat_real(a, n, n), values, arena);
}

#include "linalg/kernels/packs.h"

const ro_pack_kernels RO_KERNEL(ro_single) = PACK_KERNELS;

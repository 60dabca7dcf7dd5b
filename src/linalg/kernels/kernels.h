/* The vector kernels. Each .c file here but select.c is compiled once for each instruction set,
 * and ro_kernels points to the best set that the processor runs. */
#ifndef RO_KERNELS_KERNELS_H
#define RO_KERNELS_KERNELS_H

#include "base/arena.h"

/* A matrix with entry (i, j) at v[i * row + j * col], where row or col is 1. */
typedef struct {
    const double *v;
    size_t row, col;
    enum { RO_FULL, RO_LOWER, RO_UPPER } part; /* outside which it holds zeros */
} ro_operand;

/* C = alpha A B + beta C over k inner terms, in the rows and columns of C from first to end. */
typedef struct {
    size_t first_row, end_row, first_col, end_col, k;
    double alpha, beta;
    ro_operand a, b;
    double *c;
    size_t c_row;
    bool lower; /* only C's lower triangle is wanted; the rest is left undefined */
} ro_product;

/* As in vector.h. */
typedef enum {
    RO_TIMES,
    RO_OVER,
    RO_LOG_RATIO,
    RO_ANGLE,
    RO_ARC,
    RO_EXP,
    RO_COS,
    RO_SINC,
    RO_SQRT,
    RO_SIGN
} ro_map;

typedef struct {
    size_t count;
    const size_t *columns;
    const double *values;
} ro_sparse_row;

typedef struct {
    void (*add)(size_t n, double a, const double *x, double b, const double *y, double *out);
    void (*scale)(size_t n, double a, const double *x, double *out);
    void (*add_products)(size_t n, const double *x, const double *y, double *sums);
    double (*dot)(size_t n, const double *x, const double *y);
    bool (*within)(size_t n, const double *x, double low, double high);
    void (*map)(ro_map f, size_t n, const double *x, const double *y, double *out);

    /* A sparse row a, and the first n columns of a matrix: out += a X, and X += a^T y. */
    void (*gather)(const ro_sparse_row *a, size_t n, const double *x, size_t x_row, double *out);
    void (*scatter)(const ro_sparse_row *a, size_t n, const double *y, double *x, size_t x_row);
} ro_dense_kernels;

/* On real matrices. The first two are as in vector.h. */
typedef struct {
    void (*dots)(size_t rows, size_t n, const double *x, const double *y, size_t y_row,
                 double *out);
    void (*add)(size_t rows, size_t n, const double *a, const double *x, const double *b,
                const double *y, double *out);

    /* out = A^T, where A is rows x cols. */
    void (*transpose)(size_t rows, size_t cols, const double *a, size_t a_row, double *out,
                      size_t out_row);

    /* Below the diagonal, and on it, out = own A + other A^T. Above it, out = sign out^T.
     * `out` may be A, and has its layout. With `other` 0, A's upper triangle is not used. */
    void (*reflect)(size_t n, const double *a, size_t row, double own, double other, double sign,
                    double *out);
} ro_row_kernels;

/* As in decompose.h, on one small matrix. The eigenvalues come in no order. */
typedef struct {
    bool (*cholesky)(size_t n, double *a);
    void (*invert_lower)(size_t n, double *l);
    bool (*eigen)(size_t n, double *a, double *values, bool vectors,
                  double *work /* 2n; 3n if complex */);
} ro_small_kernels;

enum { RO_MOST_LANES = 8 };

/* Where row i begins in a packed lower triangle, whose diagonal blocks of RO_MOST_LANES rows are
 * whole. */
static inline size_t ro_packed_row(size_t i)
{
    const size_t top = i / RO_MOST_LANES * RO_MOST_LANES;
    return (top + RO_MOST_LANES) * (i - top / 2);
}

/* A = Q T Q^T. T has the diagonal d and the subdiagonal e. Q is the product of the reflections
 * I - taus_i v_i v_i^T from i = n - 1 down, where v_i is packed row i of `reflections`. */
typedef struct {
    size_t n;
    size_t padded; /* over n, and a multiple of RO_MOST_LANES */
    double *reflections, *taus, *d, *e;
    double *couplings; /* -e_(i-1)^2, kept off 0 so that no two minors in a row vanish */
} ro_tridiagonal;

enum { RO_SPECTRAL_WORK = 4 * RO_MOST_LANES }; /* vectors, that a call below may take as `work` */

/* Arrays but Z are aligned as an arena aligns them, and filled with zeros to `padded`. */
typedef struct {
    /* `reflections` first holds A, with a norm near 1. */
    void (*tridiagonalize)(const ro_tridiagonal *t, double *work);

    /* For the ranks from `first`, a multiple of RO_MOST_LANES, to `end`: T's eigenvalues, which
     * are known to lie within (-1, 1); its eigenvectors, as columns of Z; and Z = Q Z. */
    void (*bisect)(const ro_tridiagonal *t, size_t first, size_t end, double *values);
    void (*twist)(const ro_tridiagonal *t, size_t first, size_t end, const double *values,
                  double *z, size_t z_row, double *work);
    void (*restore)(const ro_tridiagonal *t, size_t first, size_t end, double *z, size_t z_row,
                    double *work);
} ro_spectral_kernels;

enum { RO_PACKS_ABREAST = 3 }; /* that one call of the eigensolver may take */

/* The problems L^-1 A L^-H = V^H diag(exp(logs)) V, where X = L L^H. `a` and the outputs have
 * `packs` packs, one after another, which share the packs of X and L^-1. */
typedef struct {
    size_t n, packs;
    const double *a;
    const double *x;        /* lets near matrices keep their digits; may be NULL */
    const double *whitener; /* L^-1; NULL for the identity */
    double condition;       /* beyond which a lane is doubtful */
    double *logs;
    double *vectors; /* may be NULL, or `a` */
} ro_pencils;

typedef void ro_hessian_kernel(size_t n, size_t packs, const double *curvatures,
                               const double *vectors, const double *l, double *sum,
                               ro_arena *arena);

/* Work on a pack of `lanes` real or complex n x n matrices, one in each vector lane: double e of
 * matrix l is at [e * lanes + l]. Arrays of numbers are packed in the same way. Packs are aligned
 * as an arena aligns them. A returned mask has bit l set if lane l is doubtful, and must be done
 * again on its own. Sums go to lower triangles. Triangular factors have zeros above. */
typedef struct {
    size_t lanes;

    /* From and to an array of `size` doubles for each lane. */
    void (*gather)(size_t size, const double *const *arrays, double *pack);
    void (*scatter)(size_t size, const double *pack, double *const *arrays);

    /* Puts the same doubles in every lane; and out += the sum over the lanes. */
    void (*spread)(size_t size, const double *values, double *pack);
    void (*fold)(size_t size, const double *pack, double *out);

    /* out = x . y; and, for d = x - origin, sum += w d and *squares += w |d|^2. */
    void (*dot)(size_t size, const double *x, const double *y, double *out);
    void (*add_moments)(size_t size, const double *weights, const double *x, const double *origin,
                        double *sum, double *squares);

    /* A = (A + A^H) / 2. The second form doubts an A whose entries differ from A^H's by more than
     * `asymmetry` times the lesser of their diagonal entries. */
    void (*symmetrize)(size_t n, double *a);
    unsigned (*check_and_symmetrize)(size_t n, double *a, double asymmetry);

    /* A = the Hermitian matrix with A's lower triangle. */
    void (*mirror)(size_t n, double *a);

    /* C = A B; and A = L A L^H for a Hermitian A and a lower triangular L. */
    void (*multiply)(size_t n, const double *a, const double *b, double *c);
    void (*congruence)(size_t n, const double *l, double *a, ro_arena *arena);

    /* A = L L^H becomes L, and `inverse` L^-1. It doubts an A whose condition estimate (see
     * decompose.h) is not under `condition`. `inverse` may be NULL. */
    unsigned (*factor)(size_t n, double *a, double *inverse, double condition, ro_arena *arena);

    /* A = V^H (K o V A V^H) V, for a Hermitian A and the real lower triangle of K; or the same
     * with 1 / K. */
    void (*weigh)(size_t n, const double *v, const double *k, bool divide, double *a,
                  ro_arena *arena);

    /* L = the Hermitian matrix with log L_ii on its diagonal, and L_ij / sqrt 2 below. */
    void (*log_cholesky)(size_t n, double *l);

    /* A = the derivative of that along A, as a function of L L^H; or without `inverse`, which is
     * L^-1, the inverse of that map. */
    void (*log_cholesky_slope)(size_t n, const double *l, const double *inverse, double *a,
                               ro_arena *arena);

    /* sum += w A and inverse_sum += w A^-1. It doubts as `factor` does. A is destroyed. */
    unsigned (*survey)(size_t n, double *a, const double *weights, double condition, double *sum,
                       double *inverse_sum, ro_arena *arena);

    unsigned (*generalized_eigen)(const ro_pencils *p, ro_arena *arena);

    /* A = L expm(A) L^H, definite by its form. */
    unsigned (*exponential)(size_t n, const double *l, double *a, ro_arena *arena);

    /* *squares += w |values|^2 and sum += w V^H diag(values) V. `sum` may be NULL, and so may
     * `weights`, for ones. */
    void (*add_composed)(size_t n, const double *weights, const double *values,
                         const double *vectors, double *squares, double *sum, ro_arena *arena);

    /* K_jk = w (d / tanh d - 1) with d = (logs_j - logs_k) / 2, for k < j, row after row. */
    void (*curvatures)(size_t n, const double *weights, const double *logs, double *curvatures,
                       ro_arena *arena);

    /* sum += V^H (K o V L L^H V^H) V, where K_jj = 0 and L is lower triangular, over `packs` packs
     * of K and V. The second form takes K, V and two packs of an L with a norm near 1, as `narrow`
     * leaves them. */
    ro_hessian_kernel *add_hessian, *add_rough_hessian;

    /* The first of each two packs of `size` becomes both, as floats. NULL with one lane. */
    void (*narrow)(size_t size, size_t packs, double *a);
} ro_pack_kernels;

/* An eigensolver finds the small eigenvalues of a matrix with this condition number to 1e-11. */
#define RO_TRUSTED_CONDITION 1e5

typedef struct {
    const char *name;
    void (*multiply)(const ro_product *p);
    const ro_dense_kernels *dense;
    const ro_row_kernels *rows;
    const ro_small_kernels *small, *complex_small;
    const ro_spectral_kernels *spectral;
    const ro_pack_kernels *wide, *complex_wide; /* a lane for each double in a vector */
    const struct ro_geodesic_kernels *geodesic_one, *geodesic_wide; /* see geodesic.h */
    const struct ro_panel_kernels *panels;                          /* see panels.h */
} ro_kernel_set;

extern ro_kernel_set ro_kernels;

/* The sets that this processor runs, from the least; NULL past the last. */
const ro_kernel_set *ro_kernel_set_at(size_t index);

/* Inside a kernel file: `name` with the suffix of the instruction set. */
#define RO_JOIN_(name, suffix) name##_##suffix
#define RO_JOIN(name, suffix) RO_JOIN_(name, suffix)
#ifndef RO_ISA
#define RO_ISA portable
#endif
#define RO_KERNEL(name) RO_JOIN(name, RO_ISA)

#endif

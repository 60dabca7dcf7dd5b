/* Covariance matrices: from time series, and made ready for the manifolds of definite matrices.
 *
 * `matrices` holds `count` n x n matrices, one after another. With `is_complex` each entry of every
 * array is two doubles, and "symmetric" means Hermitian. The work is spread over threads. Each
 * function may return RO_NO_MEMORY, and RO_BAD_ARGUMENT, which names an entry that is not finite.
 * With a count of 0 the arrays may be NULL. */
#ifndef RIEMOPT_COVARIANCE_H
#define RIEMOPT_COVARIANCE_H

#include <riemopt/options.h>
#include <stdbool.h>

RO_BEGIN_API

/* The covariance of each of `count` trials of n channels x `times` >= 2 values, as scikit-learn and
 * pyRiemann estimate it: about each channel's mean, divided by `times`, and shrunk toward a
 * multiple of the identity. `options` holds those of ro_covariance_options. `shrinkages` gets each
 * trial's amount, from 0 to 1, and may be NULL. A complex trial is shrunk as the 2n channels of its
 * parts. RO_UNDEFINED if a covariance is beyond a double's range. */
ro_status ro_covariance_estimate(size_t n, bool is_complex, size_t count, size_t times,
                                 const double *series, const char *options, double *matrices,
                                 double *shrinkages);

/* The table of `estimator`. */
const ro_option *ro_covariance_options(void);

/* Replaces each A by (1 - amount) A + amount (tr A / n) I, with amount from 0 to 1. It has only the
 * common statuses. */
ro_status ro_covariance_shrink(size_t n, bool is_complex, size_t count, double *matrices,
                               double amount);

/* RO_NOT_ON_MANIFOLD, naming the entries, if those across the diagonal of one matrix differ by more
 * than saving them with few digits explains. The second form otherwise takes the symmetric part. */
ro_status ro_covariance_check_symmetry(size_t n, bool is_complex, const double *matrix);
ro_status ro_covariance_symmetrize(size_t n, bool is_complex, double *matrix);

/* From the mildest to the worst. */
typedef enum {
    RO_DEFECT_NONE,
    /* All matrices vanish on one subspace, as after an average reference, and are definite on the
     * rest. ro_covariance_transform with the basis of that rest loses nothing. */
    RO_DEFECT_SHARED_NULL_SPACE,
    /* A matrix is singular where others are not, as from too few observations. Shrinkage helps. */
    RO_DEFECT_OWN_NULL_SPACE,
    RO_DEFECT_NEGATIVE_EIGENVALUE,
    /* A trace is not positive, so no shrinkage helps. */
    RO_DEFECT_NO_VARIANCE
} ro_defect;

typedef struct {
    ro_defect defect;   /* the worst of any matrix */
    size_t index;       /* of the first matrix that has it */
    size_t rank;        /* of that matrix */
    size_t shared_rank; /* n less the dimension of the null space that all matrices share */
    size_t reserved[4];
} ro_diagnosis;

/* Says why symmetric matrices are not positive definite, if they are not; a defect is RO_OK too.
 * `epsilon` is the relative precision with which they were stored, such as FLT_EPSILON, or 0 for
 * that of a double. The units of the variables do not matter. `basis` has room for an n x n matrix,
 * or is NULL. Its first shared_rank rows become an orthonormal B for ro_covariance_transform. */
ro_status ro_covariance_diagnose(size_t n, bool is_complex, size_t count, const double *matrices,
                                 double epsilon, ro_diagnosis *diagnosis, double *basis);

/* out_i = B A_i B^H for the rows x n matrix B. `out` may be `matrices` if rows is n, and otherwise
 * does not overlap it. RO_UNDEFINED if a result overflows. */
ro_status ro_covariance_transform(size_t n, bool is_complex, size_t count, const double *matrices,
                                  size_t rows, const double *b, double *out);

/* out_i = C^-1/2 A_i C^-1/2, which moves the reference C, usually their mean, to the identity.
 * `out` may be `matrices`. RO_NOT_ON_MANIFOLD unless C is positive definite; RO_UNDEFINED as above.
 */
ro_status ro_covariance_recenter(size_t n, bool is_complex, size_t count, const double *matrices,
                                 const double *reference, double *out);

RO_END_API

#endif

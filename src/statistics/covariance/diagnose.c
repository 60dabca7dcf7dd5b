/* Why matrices are not positive definite. A rank is that of R = D A D, which has a unit diagonal,
 * so that no variable's unit matters. The null space that all share is that of their sum. */
#include "statistics/covariance/set.h"

#include "linalg/decompose.h"
#include "linalg/vector.h"
#include "manifolds/spd/cone.h"

#include <math.h>
#include <stdlib.h>

/* An eigenvalue of R below minus this is no rounding error, even of a file with three digits. */
static const double clearly_negative = 1e-3;

typedef struct {
    ro_defect defect; /* a null space is not yet known to be shared */
    size_t rank;
    double noise; /* in the eigenvalues of R */
} finding;

typedef struct {
    ro_matrix_set set;
    double negligible; /* an eigenvalue of R */
    finding *findings;
} examination;

/* R = V^H diag(values) V, with rising values. `d` gets the diagonal of D. */
static ro_status decompose(ro_mat A, double *d, ro_mat V, bool vectors, double *values, ro_arena *a)
{
    const double norm = ro_mat_norm(A);
    for (size_t i = 0; i < A.rows; i++) {
        const double variance = fabs(*ro_mat_at(A, i, i));
        d[i] = 1 / sqrt(variance > 0 ? variance : norm > 0 ? norm : 1);
    }
    ro_mat_sym_of(A, V);
    ro_mat_scale_rows(d, V, V);
    ro_mat_scale_cols(V, d, V);
    if ((vectors ? ro_mat_eigh : ro_mat_eigenvalues)(V, values, a))
        return RO_OK;
    return ro_fail(RO_BAD_ARGUMENT, "the entries are too far apart for a double");
}

static size_t count_null(size_t n, const double *values, double negligible)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        count += fabs(values[i]) <= negligible;
    return count;
}

/* The condition estimate is the trace of R^-1, so it clears most matrices. */
static ro_status examine(const void *context, size_t index, ro_arena *a)
{
    const examination *e = context;
    const ro_mat A = ro_matrix_set_at(&e->set, index);
    const ro_mat L = ro_mat_like(a, A), inverse = ro_mat_like(a, A);
    const size_t n = A.rows;
    finding *f = &e->findings[index];
    *f = (finding){RO_DEFECT_NONE, n, e->negligible};
    const bool accepted = ro_cone_factorize(A, L, inverse) == RO_OK;
    if (accepted && ro_mat_condition_estimate(A, inverse) * e->negligible < 1)
        return RO_OK;
    double *values = ro_arena_take(a, n);
    RO_TRY(decompose(A, ro_arena_take(a, n), L, false, values, a));
    /* Rounding errors have either sign, so a slightly negative value shows their size. */
    if (values[0] > -clearly_negative)
        f->noise = fmax(f->noise, -2 * values[0]);
    f->rank -= count_null(n, values, f->noise);
    if (!(ro_mat_trace(A) > 0))
        f->defect = RO_DEFECT_NO_VARIANCE;
    else if (values[0] <= -fmax(clearly_negative, e->negligible))
        f->defect = RO_DEFECT_NEGATIVE_EIGENVALUE;
    else if (f->rank < n || !accepted)
        *f = (finding){RO_DEFECT_OWN_NULL_SPACE, ro_min(f->rank, n - 1), f->noise};
    return RO_OK;
}

/* The first rows of B become an orthonormal basis of what is orthogonal to the columns of N. They
 * come from the coordinate axes that lie least in N, so a variable outside it stays as it is. */
static void complement(ro_mat N, ro_mat B, ro_arena *a)
{
    const size_t n = N.rows, k = N.cols;
    const ro_mat P = ro_mat_like(a, B), Q = ro_mat_like(a, B);
    double *left_out = ro_arena_take(a, n);
    ro_vec_zero(n, left_out);
    ro_mat_qr(N, (ro_mat){0}, a);
    ro_mat_gram(ro_adj(N), P);
    for (size_t step = 0; step < k; step++) { /* Cholesky's pivots of the projector on N */
        RO_ARENA_FRAME(a);
        size_t pivot = 0;
        for (size_t i = 1; i < n; i++)
            pivot = *ro_mat_at(P, i, i) > *ro_mat_at(P, pivot, pivot) ? i : pivot;
        const ro_mat row = ro_mat_clone(a, ro_mat_block(P, pivot, 0, 1, n));
        ro_mat_mul(-1 / *ro_mat_at(P, pivot, pivot), ro_adj(row), row, 1, P);
        left_out[pivot] = 1;
    }
    ro_mat_zero(Q);
    ro_mat_copy(N, ro_mat_block(Q, 0, 0, n, k));
    for (size_t i = 0, column = k; i < n; i++)
        if (left_out[i] == 0)
            *ro_mat_at(Q, i, column++) = 1;
    ro_mat_qr(Q, (ro_mat){0}, a);
    ro_mat_copy(ro_adj(ro_mat_block(Q, 0, k, n, n - k)), ro_mat_block(B, 0, 0, n - k, n));
}

/* Each matrix that is semidefinite counts alike, whatever its size. B.v may be NULL. */
static ro_status find_shared_rank(const examination *e, size_t *rank, ro_mat B, ro_arena *a)
{
    const size_t n = B.rows;
    const ro_mat sum = ro_mat_like(a, B), V = ro_mat_like(a, B);
    double *d = ro_arena_take(a, n), *values = ro_arena_take(a, n), noise = 0;
    ro_mat_zero(sum);
    for (size_t i = 0; i < e->set.count; i++) {
        const ro_mat A = ro_matrix_set_at(&e->set, i);
        if (e->findings[i].defect > RO_DEFECT_OWN_NULL_SPACE)
            continue;
        ro_mat_add(1, sum, 1 / ro_mat_trace(A), A, sum);
        noise = fmax(noise, e->findings[i].noise);
    }
    if (ro_mat_trace(sum) == 0)
        return RO_OK;
    RO_TRY(decompose(sum, d, V, true, values, a));
    const size_t k = ro_min(count_null(n, values, noise), n - 1);
    *rank = n - k;
    const ro_mat null_space = ro_mat_block(V, 0, 0, k, n);
    if (B.v && k > 0) {
        /* A part whose square is noise would mix large variables into one of a small unit. */
        for (size_t i = 0; i < V.field * k * n; i++)
            V.v[i] = V.v[i] * V.v[i] > noise / (double)n ? V.v[i] : 0;
        ro_mat_scale_cols(null_space, d, null_space);
        complement(ro_mat_clone(a, ro_adj(null_space)), B, a);
    }
    return RO_OK;
}

static void find_worst(const examination *e, ro_diagnosis *d)
{
    d->defect = RO_DEFECT_NONE;
    for (size_t i = 0; i < e->set.count; i++) {
        finding f = e->findings[i];
        if (f.defect == RO_DEFECT_OWN_NULL_SPACE && f.rank >= d->shared_rank)
            f.defect = RO_DEFECT_SHARED_NULL_SPACE;
        if (f.defect > d->defect)
            *d = (ro_diagnosis){f.defect, i, f.rank, .shared_rank = d->shared_rank};
    }
}

static ro_status diagnose(const examination *e, ro_diagnosis *d, ro_mat B)
{
    const size_t n = B.rows, scratch = ro_cone_sizes((ro_cone){.n = n, B.field}, 8).scratch_size;
    RO_TRY(ro_matrix_set_each(&e->set, "sample", n * n * n, scratch, examine, e));
    *d = (ro_diagnosis){.rank = n, .shared_rank = n};
    if (B.v)
        ro_mat_identity(B);
    find_worst(e, d);
    if (d->defect == RO_DEFECT_NONE)
        return RO_OK;
    ro_arena a;
    if (!ro_arena_init(&a, scratch))
        return ro_no_memory();
    const ro_status status = find_shared_rank(e, &d->shared_rank, B, &a);
    ro_arena_free(&a);
    find_worst(e, d);
    return status;
}

ro_status ro_covariance_diagnose(size_t n, bool is_complex, size_t count, const double *matrices,
                                 double epsilon, ro_diagnosis *diagnosis, double *basis)
{
    examination e;
    RO_NEED(diagnosis);
    RO_TRY(ro_matrix_set_of(&e.set, is_complex, count, n, n, matrices, "matrices"));
    if (!(epsilon >= 0 && epsilon < 1))
        return ro_fail(RO_BAD_ARGUMENT, "epsilon is %g, and must be from 0 to under 1", epsilon);
    RO_TRY(ro_matrix_set_check_finite(&e.set));
    /* The norm of a symmetric matrix of independent errors is 2 sqrt(n) times their size. */
    e.negligible = fmax(2 * sqrt((double)n) * epsilon, 1 / ro_cone_singular_condition(n));
    e.findings = calloc(count + 1, sizeof *e.findings);
    if (!e.findings)
        return ro_no_memory();
    const ro_status status = diagnose(&e, diagnosis, ro_mat_view(e.set.first.field, basis, n, n));
    free(e.findings);
    return status;
}

/* Nearly all of this is vector work, where the QR iteration and LAPACK's divide and conquer are
 * chains of scalar divisions. A is reduced to a tridiagonal T; bisection finds every eigenvalue of
 * T at once, and a twisted factorization each eigenvector. Those err by eps over the gaps between
 * the values, which a step of orthogonalization mends. Values too close for that go to LAPACK. */
#include "linalg/eigen.h"

#include "base/parallel.h"
#include "linalg/vector.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>

static double *take_zeros(ro_arena *a, size_t count)
{
    double *zeros = ro_arena_take(a, count);
    ro_vec_zero(count, zeros);
    return zeros;
}

static size_t padded_order(size_t n)
{
    return (n / RO_MOST_LANES + 1) * RO_MOST_LANES;
}

/* The packed triangle, and the most that follows it: LAPACK's vectors and work. */
size_t ro_eigenpairs_scratch(size_t n)
{
    const size_t padded = padded_order(n);
    return ro_packed_row(padded) + padded * (2 * padded + 2UL * RO_SPECTRAL_WORK);
}

static void pack(ro_mat A, double *packed)
{
    for (size_t i = 0; i < A.rows; i++) {
        double *row = packed + ro_packed_row(i);
        ro_vec_copy(i + 1, ro_mat_at(A, i, 0), row);
        for (size_t j = i + 1; j < padded_order(i); j++)
            row[j] = j < A.rows ? *ro_mat_at(A, j, i) : 0;
    }
    const size_t end = ro_packed_row(A.rows);
    ro_vec_zero(ro_packed_row(padded_order(A.rows)) - end, packed + end);
}

/* T = (T - *centre) / *radius, so that its Gershgorin discs lie within (-1, 1). */
static void normalize(const ro_tridiagonal *t, double *centre, double *radius)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < t->n; i++) {
        const double reach = (i ? fabs(t->e[i - 1]) : 0) + (i + 1 < t->n ? fabs(t->e[i]) : 0);
        low = t->d[i] - reach < low ? t->d[i] - reach : low;
        high = t->d[i] + reach > high ? t->d[i] + reach : high;
    }
    *centre = (low + high) / 2;
    *radius = (high - low) * 0.501;
    for (size_t i = 0; *radius > 0 && i < t->n; i++) {
        t->d[i] = (t->d[i] - *centre) / *radius;
        t->e[i] /= *radius;
        t->couplings[i + 1] = -(t->e[i] * t->e[i] + 0x1p-120);
    }
}

/* With Z^T Z = I + E + E^T for a lower triangular E, Z (I - E^T) has the square of Z's error. */
static bool orthogonalize(ro_mat Z, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat E = ro_mat_take(a, RO_REAL, Z.cols, Z.cols);
    double error;
    do {
        ro_mat_gram_lower(-1, Z, 0, E);
        for (size_t i = 0; i < E.rows; i++) {
            double *diagonal = ro_mat_at(E, i, i);
            *diagonal = (*diagonal + 1) / 2;
            ro_vec_zero(E.cols - i - 1, diagonal + 1);
        }
        error = ro_mat_norm(E);
        if (!(error < 1e-3))
            return false;
        ro_mat_shift(E, 1);
        ro_mat_lower_right(Z, ro_adj(E), a);
    } while (error * error > sqrt((double)Z.cols) * DBL_EPSILON);
    return true;
}

static bool divide_and_conquer(const ro_tridiagonal *t, ro_mat Z, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    RO_FOREIGN_CALL();
    const size_t size = t->n * (t->n + 4) + 1, integers = 5 * t->n + 3;
    const ro_mat V = ro_mat_take(a, RO_REAL, t->n, t->n);
    double *work = ro_arena_take(a, size);
    const lapack_int n = (lapack_int)t->n;
    if (size > INT32_MAX ||
        LAPACKE_dstedc_work(LAPACK_COL_MAJOR, 'I', n, t->d, t->e, V.v, n, work, (lapack_int)size,
                            (lapack_int *)ro_arena_take(a, integers), (lapack_int)integers) != 0)
        return false;
    ro_mat_copy(ro_adj(ro_mat_block(V, 0, 0, Z.cols, Z.rows)), Z);
    return true;
}

/* The stages that take each eigenvalue on its own, and so can be split. */
typedef struct {
    enum { BISECT, TWIST, RESTORE } stage;
    const ro_tridiagonal *t;
    size_t count;
    double *values;
    ro_mat Z;
    size_t pieces;
    double *work;
} strips;

static void run_piece(void *context, size_t piece, size_t thread)
{
    (void)thread;
    const strips *s = context;
    const size_t first = ro_share((double)piece / (double)s->pieces, s->count);
    const size_t end = ro_share((double)(piece + 1) / (double)s->pieces, s->count);
    double *work = s->work + piece * RO_SPECTRAL_WORK * s->t->padded;
    if (s->stage == BISECT)
        ro_kernels.spectral->bisect(s->t, first, end, s->values);
    else if (s->stage == TWIST)
        ro_kernels.spectral->twist(s->t, first, end, s->values, s->Z.v, s->Z.stride, work);
    else
        ro_kernels.spectral->restore(s->t, first, end, s->Z.v, s->Z.stride, work);
}

static void run(strips s, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const size_t n = s.t->n, flops[] = {[BISECT] = 400, [TWIST] = 200, [RESTORE] = 2 * n};
    const size_t worthwhile = 2 * flops[s.stage] * n * s.count / RO_SPLIT_FLOPS;
    const size_t room = ro_min(s.count / RO_MOST_LANES, n / RO_SPECTRAL_WORK);
    s.pieces = ro_max(ro_min(ro_min(worthwhile, room), ro_split_threads()), 1);
    s.work = ro_arena_take(a, s.pieces * RO_SPECTRAL_WORK * s.t->padded);
    ro_parallel_for(s.pieces, s.pieces, run_piece, &s);
}

static bool twist(const ro_tridiagonal *t, double *values, ro_mat Z, ro_arena *a)
{
    for (size_t i = 1; i < Z.cols; i++)
        if (!(values[i] - values[i - 1] > 1e-12))
            return false;
    run((strips){TWIST, t, Z.cols, values, .Z = Z}, a);
    return orthogonalize(Z, a);
}

/* The eigenpairs of A at which sign A has its least values. */
static bool find_pairs(double sign, ro_mat A, size_t count, double *values, ro_mat Z, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const size_t padded = padded_order(A.rows), size = ro_packed_row(padded);
    double *found = take_zeros(a, 5 * padded);
    const ro_tridiagonal t = {A.rows,
                              padded,
                              .reflections = ro_arena_take(a, size),
                              .taus = found + padded,
                              .d = found + 2 * padded,
                              .e = found + 3 * padded,
                              .couplings = found + 4 * padded};
    pack(A, t.reflections);
    const double norm = ro_vec_norm(size, t.reflections);
    if (!(norm < INFINITY))
        return false;
    const double scale = ldexp(sign, ilogb(fmax(norm, DBL_MIN)));
    ro_vec_scale(size, 1 / scale, t.reflections, t.reflections);
    const size_t mark = a->used;
    ro_kernels.spectral->tridiagonalize(&t, ro_arena_take(a, RO_SPECTRAL_WORK * padded));
    ro_arena_release(a, mark);

    double centre, radius;
    normalize(&t, &centre, &radius);
    run((strips){BISECT, &t, count, .values = found}, a);
    for (size_t i = 0; i < count; i++) {
        found[i] = i > 0 && found[i] < found[i - 1] ? found[i - 1] : found[i]; /* by rounding */
        values[i] = (centre + radius * found[i]) * scale;
    }
    if (Z.cols == 0)
        return true;
    if (!twist(&t, found, Z, a) && !divide_and_conquer(&t, Z, a))
        return false;
    run((strips){RESTORE, &t, Z.cols, .Z = Z}, a);
    return true;
}

bool ro_mat_leading_eigenpairs(ro_mat A, size_t count, double *values, ro_mat Z, ro_arena *a)
{
    return find_pairs(-1, A, count, values, Z, a);
}

bool ro_mat_eigen_by_bisection(ro_mat A, double *values, bool vectors, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat Z = vectors ? ro_mat_like(a, A) : (ro_mat){0};
    if (!find_pairs(1, A, A.rows, values, Z, a))
        return false;
    if (vectors)
        ro_mat_copy(ro_adj(Z), A);
    return true;
}

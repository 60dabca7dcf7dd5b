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

static ro_mat square_in(const ro_tridiagonal *t, double *rows)
{
    return ro_mat_block(ro_mat_real(rows, t->n, t->row), 0, 0, t->n, t->n);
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

/* Z -= Z (Z^T Z - I) / 2 squares the error (Newton and Schulz). */
static bool orthogonalize(ro_mat Z, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    const ro_mat E = ro_mat_take(a, RO_REAL, Z.cols, Z.cols), copy = ro_mat_like(a, Z);
    double error;
    do {
        ro_mat_gram(Z, E);
        ro_mat_shift(E, -1);
        error = ro_mat_norm(E);
        if (!(error < 1e-3))
            return false;
        ro_mat_copy(Z, copy);
        ro_mat_mul(-0.5, copy, E, 1, Z);
    } while (error * error > DBL_EPSILON);
    return true;
}

static bool divide_and_conquer(const ro_tridiagonal *t, ro_mat Z, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    RO_FOREIGN_CALL();
    const size_t size = t->n * (t->n + 4) + 1, integers = 5 * t->n + 3;
    const ro_mat V = ro_mat_like(a, Z);
    double *work = ro_arena_take(a, size);
    const lapack_int n = (lapack_int)t->n;
    if (LAPACKE_dstedc_work(LAPACK_COL_MAJOR, 'I', n, t->d, t->e, V.v, n, work, (lapack_int)size,
                            (lapack_int *)ro_arena_take(a, integers), (lapack_int)integers) != 0)
        return false;
    ro_mat_copy(ro_adj(V), Z);
    return true;
}

/* The stages that take each eigenvalue on its own, and so can be split. */
typedef struct {
    enum { BISECT, TWIST, RESTORE } stage;
    const ro_tridiagonal *t;
    size_t first; /* the lowest rank that is wanted: a multiple of RO_MOST_LANES */
    double *values, *z, *work;
} strips;

static void strip_piece(const void *context, double from, double to)
{
    const strips *s = context;
    const size_t n = s->t->n - s->first;
    const size_t padded = (n + RO_MOST_LANES - 1) / RO_MOST_LANES * RO_MOST_LANES;
    const size_t first = s->first + ro_min(ro_share(from, padded), n);
    const size_t end = s->first + ro_min(ro_share(to, padded), n);
    if (first == end)
        return;
    if (s->stage == BISECT)
        ro_kernels.spectral->bisect(s->t, first, end, s->values);
    else if (s->stage == TWIST)
        ro_kernels.spectral->twist(s->t, first, end, s->values, s->z, s->work);
    else
        ro_kernels.spectral->restore(s->t, first, end, s->z);
}

static void run(strips s)
{
    const size_t n = s.t->n, flops[] = {[BISECT] = 400, [TWIST] = 200, [RESTORE] = 2 * n};
    ro_split(flops[s.stage] * n * (n - s.first), strip_piece, &s);
}

static bool twist(const ro_tridiagonal *t, size_t first, double *values, ro_mat Z, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    for (size_t i = first + 1; i < t->n; i++)
        if (!(values[i] - values[i - 1] > 1e-12))
            return false;
    run((strips){TWIST, t, first, values, Z.v, ro_arena_take(a, t->n * t->row)});
    return true;
}

static bool find_vectors(const ro_tridiagonal *t, size_t first, double *values, ro_mat V,
                         ro_arena *a)
{
    const size_t n = t->n;
    const ro_mat Z = square_in(t, take_zeros(a, n * t->row));
    const ro_mat wanted = ro_mat_block(Z, 0, first, n, n - first);
    if (!(twist(t, first, values, Z, a) && orthogonalize(wanted, a)) &&
        !divide_and_conquer(t, Z, a))
        return false;
    run((strips){RESTORE, t, first, .z = Z.v});
    ro_mat_copy(ro_adj(wanted), ro_mat_block(V, first, 0, n - first, n));
    return true;
}

bool ro_mat_eigen_in_lanes(ro_mat A, size_t count, double *values, bool vectors, ro_arena *a)
{
    RO_ARENA_FRAME(a);
    /* An odd number of cache lines to a row spreads a column over the cache. */
    const size_t n = A.rows, row = ((n / RO_MOST_LANES + 1) | 1) * RO_MOST_LANES;
    double *found = take_zeros(a, 5 * row);
    const ro_tridiagonal t = {n,
                              row,
                              .reflections = take_zeros(a, row * row),
                              .taus = found + row,
                              .d = found + 2 * row,
                              .e = found + 3 * row,
                              .couplings = found + 4 * row};

    ro_mat_mirror(A);
    const double norm = ro_mat_norm(A);
    if (!(norm < INFINITY))
        return false;
    const double scale = ldexp(1, ilogb(fmax(norm, DBL_MIN)));
    ro_mat_scale(1 / scale, A, square_in(&t, t.reflections));
    ro_kernels.spectral->tridiagonalize(&t, ro_arena_take(a, 4 * row));

    double centre, radius;
    normalize(&t, &centre, &radius);
    const size_t first = (n - count) / RO_MOST_LANES * RO_MOST_LANES;
    run((strips){BISECT, &t, first, .values = found});
    for (size_t i = first; i < n; i++) {
        found[i] = i > first && found[i] < found[i - 1] ? found[i - 1] : found[i]; /* by rounding */
        values[i] = (centre + radius * found[i]) * scale;
    }
    return !vectors || find_vectors(&t, first, found, A, a);
}

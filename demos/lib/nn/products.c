/* A row-major array is its column-major transpose, so the factors change places. */
#include "nn/products.h"

#include "cli/memory.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>

void sgemm_(const char *, const char *, const int *, const int *, const int *, const float *,
            const float *, const int *, const float *, const int *, const float *, float *,
            const int *);
void ssymm_(const char *, const char *, const int *, const int *, const float *, const float *,
            const int *, const float *, const int *, const float *, float *, const int *);
void ssyrk_(const char *, const char *, const int *, const int *, const float *, const float *,
            const int *, const float *, float *, const int *);

#define INT(size) (&(const int){(int)(size)})

static const float zero = 0, one = 1;

void multiply(size_t m, size_t n, size_t k, factor a, factor b, float keep, float *c, size_t stride)
{
    sgemm_(b.transposed ? "T" : "N", a.transposed ? "T" : "N", INT(n), INT(m), INT(k), &one,
           b.entries, INT(b.stride), a.entries, INT(a.stride), &keep, c, INT(stride));
}

/* The rows of A and the columns of B from `first` on. */
static factor from_row(factor a, size_t first)
{
    a.entries += a.transposed ? first : first * a.stride;
    return a;
}

static factor from_column(factor b, size_t first)
{
    b.entries += b.transposed ? first * b.stride : first;
    return b;
}

/* BLAS has no product that fills one triangle. This takes the block above the diagonal, and
 * halves the two on it until they are small. */
static void multiply_upper(size_t n, size_t k, factor a, factor b, float *c, size_t stride)
{
    if (n <= 32) {
        multiply(n, n, k, a, b, 0, c, stride);
        return;
    }
    const size_t half = (n / 2 + 7) / 8 * 8;
    multiply_upper(half, k, a, b, c, stride);
    multiply(half, n - half, k, a, from_column(b, half), 0, c + half, stride);
    multiply_upper(n - half, k, from_row(a, half), from_column(b, half), c + half * (stride + 1),
                   stride);
}

void multiply_symmetric(size_t n, size_t k, factor a, factor b, float *c)
{
    multiply_upper(n, k, a, b, c, n);
}

void gram(size_t n, size_t k, float scale, const float *a, float *c)
{
    ssyrk_("L", "T", INT(n), INT(k), &scale, a, INT(k), &zero, c, INT(n));
}

void symmetric_times(size_t m, size_t n, float scale, const float *s, const float *b, float *c)
{
    ssymm_("R", "L", INT(n), INT(m), &scale, s, INT(m), b, INT(n), &zero, c, INT(n));
}

void times_symmetric(size_t m, size_t n, float scale, const float *a, const float *s, float keep,
                     float *c)
{
    ssymm_("L", "L", INT(n), INT(m), &scale, s, INT(n), a, INT(n), &keep, c, INT(n));
}

VECTORIZED float squared_distance(size_t length, const float *a, const float *b)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < length; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

float normalize(size_t length, float *vector)
{
    double sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += (double)vector[i] * vector[i];
    const double norm = sqrt(sum);
    for (size_t i = 0; norm > 0 && i < length; i++)
        vector[i] = (float)(vector[i] / norm);
    return (float)norm;
}

/* OpenBLAS maps a buffer when all that it has are in use, and keeps it. So the threads join one by
 * one, while there is room, and each multiplies until the last has joined. */
ro_status claim_blas_buffers(void)
{
    enum { ORDER = 64, LENGTH = 128 };
    if (!address_space_is_limited())
        return RO_OK;
    atomic_int joined = 0;
    atomic_bool full = false;
#pragma omp parallel
    {
        float a[ORDER * LENGTH] = {0}, c[ORDER * ORDER];
        while (joined < omp_get_thread_num())
            sched_yield();
        if (full || check_room_for_blas() != RO_OK)
            full = true;
        else
            gram(ORDER, LENGTH, 1, a, c);
        joined++;
        while (!full && joined < omp_get_num_threads())
            gram(ORDER, LENGTH, 1, a, c);
    }
    return full ? FAIL(RO_NO_MEMORY, "out of memory: OpenBLAS needs address space for each thread")
                : RO_OK;
}

#include "pca/scale.h"

#include "cli/memory.h"
#include "compare/ranks.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const double ROUNDING = 4 * DBL_EPSILON; /* a spread under this share of the size is none */

/* The entries of a sample. Entry k is of the variable columns[k], or without columns of k. */
typedef struct {
    size_t count;
    const size_t *columns;
    double *values;
} sample;

static sample sample_at(const array *a, size_t n, size_t i)
{
    if (!a->row_starts)
        return (sample){n, NULL, a->values + i * n};
    const size_t first = a->row_starts[i];
    return (sample){a->row_starts[i + 1] - first, a->columns + first, a->values + first};
}

/* The corrected two-pass formula (Chan, Golub and LeVeque, 1983), in units of each variable's mean
 * size, so that no square overflows. */
ro_status find_scales(const array *a, double **scales)
{
    const size_t n = array_sample_size(a);
    const double count = (double)a->total;
    TRY(resize_numbers(scales, size_product(5, n)));
    double *size = memset(*scales, 0, 5 * n * sizeof **scales);
    double *mean = size + n, *listed = mean + n, *offsets = listed + n, *squares = offsets + n;
    for (size_t i = 0; i < a->shape[0]; i++) {
        const sample s = sample_at(a, n, i);
        for (size_t k = 0; k < s.count; k++) {
            const size_t j = s.columns ? s.columns[k] : k;
            size[j] += fabs(s.values[k]) / count;
            mean[j] += s.values[k] / count;
            listed[j]++;
        }
    }
    TRY(ranks_sum(3 * n, size));
    for (size_t j = 0; j < n; j++)
        size[j] = size[j] > 0 ? size[j] : 1;
    for (size_t i = 0; i < a->shape[0]; i++) {
        const sample s = sample_at(a, n, i);
        for (size_t k = 0; k < s.count; k++) {
            const size_t j = s.columns ? s.columns[k] : k;
            const double offset = (s.values[k] - mean[j]) / size[j];
            offsets[j] += offset;
            squares[j] += offset * offset;
        }
    }
    TRY(ranks_sum(2 * n, offsets));
    for (size_t j = 0; j < n; j++) {
        const double zero = -mean[j] / size[j], zeros = count - listed[j];
        const double drift = (offsets[j] + zeros * zero) / count;
        const double deviation =
            sqrt(fmax((squares[j] + zeros * zero * zero) / count - drift * drift, 0));
        size[j] = deviation > ROUNDING ? deviation * size[j] : 1;
    }
    return RO_OK;
}

void divide_by_scales(array *a, const double *scales)
{
    const size_t n = array_sample_size(a);
    for (size_t i = 0; i < a->shape[0]; i++) {
        const sample s = sample_at(a, n, i);
        for (size_t k = 0; k < s.count; k++)
            s.values[k] /= scales[s.columns ? s.columns[k] : k];
    }
}

#include "io/image.h"

#include "cli/memory.h"

#include <math.h>
#include <stdlib.h>

static const double LOBES = 3;
static const double WEIGHT_STEPS = 0x1p22; /* Pillow's, so that both round each pixel alike */

ro_status image_create(image *out, size_t width, size_t height, size_t channels, unsigned levels)
{
    void *pixels = NULL;
    const ro_status status =
        resize_block(&pixels, size_product(width, height), channels * sizeof(float));
    *out = (image){width, height, channels, levels, pixels};
    return status;
}

void image_free(image *im)
{
    free(im->pixels);
    im->pixels = NULL;
}

static double lanczos(double x)
{
    if (x == 0)
        return 1;
    return fabs(x) < LOBES ? LOBES * sin(M_PI * x) * sin(M_PI * x / LOBES) / (M_PI * M_PI * x * x)
                           : 0;
}

/* Fills the weights of the source pixels from *first on that make pixel i; returns their number. */
static size_t filter_taps(size_t from, size_t to, size_t i, size_t *first, double *weights)
{
    const double scale = (double)from / (double)to, spread = fmax(scale, 1);
    const double centre = ((double)i + 0.5) * scale;
    *first = (size_t)fmax(centre - LOBES * spread + 0.5, 0);
    const size_t count = (size_t)fmin(centre + LOBES * spread + 0.5, (double)from) - *first;
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += weights[k] = lanczos(((double)(*first + k) + 0.5 - centre) / spread);
    for (size_t k = 0; k < count; k++)
        weights[k] /= sum;
    return count;
}

/* `value` counts levels. */
static float nearest_level(double value, unsigned levels)
{
    if (!levels)
        return (float)value;
    const double clipped = value < 0 ? 0 : value > levels ? levels : value;
    return (float)(unsigned)(clipped + 0.5) / (float)levels;
}

/* Scales the rows to `width` and transposes, so that two calls scale both ways. */
static ro_status scale_and_transpose(const image *in, size_t width, image *out)
{
    const size_t channels = in->channels;
    const float white = in->levels ? (float)in->levels : 1;
    double *weights = NULL;
    TRY(resize_numbers(&weights, in->width));
    const ro_status status = image_create(out, in->height, width, channels, in->levels);
    for (size_t x = 0; status == RO_OK && x < width; x++) {
        size_t first;
        const size_t taps = filter_taps(in->width, width, x, &first, weights);
        for (size_t k = 0; in->levels && k < taps; k++)
            weights[k] = round(weights[k] * WEIGHT_STEPS) / WEIGHT_STEPS;
        for (size_t y = 0; y < in->height; y++)
            for (size_t c = 0; c < channels; c++) {
                const float *source = in->pixels + (y * in->width + first) * channels + c;
                double sum = 0;
                for (size_t k = 0; k < taps; k++)
                    sum += weights[k] * (source[k * channels] * white);
                out->pixels[(x * in->height + y) * channels + c] = nearest_level(sum, in->levels);
            }
    }
    free(weights);
    return status;
}

ro_status image_resize(const image *in, size_t width, size_t height, image *out)
{
    image half;
    *out = (image){0};
    TRY(scale_and_transpose(in, width, &half));
    const ro_status status = scale_and_transpose(&half, height, out);
    image_free(&half);
    return status;
}

#include "mean/descriptor.h"

#include <math.h>

enum { SIDE = 128, INTERIOR = (SIDE - 2) * (SIDE - 2) };

/* A float holds a level such as 7/255 to 7 digits only; this gives it back in full. */
static double intensity(const image *im, size_t at)
{
    const double value = im->pixels[at];
    return im->levels ? (double)(unsigned)(value * im->levels + 0.5) / im->levels : value;
}

/* The stencils are [-1 0 1] / 2 and [1 -2 1]. */
static void features_at(const image *im, size_t pixel, double f[FEATURES])
{
    const size_t at = (pixel / (SIDE - 2) + 1) * SIDE + pixel % (SIDE - 2) + 1;
    const double left = intensity(im, at - 1), right = intensity(im, at + 1);
    const double above = intensity(im, at - SIDE), below = intensity(im, at + SIDE);
    f[0] = intensity(im, at);
    f[1] = fabs(right - left) / 2;
    f[2] = fabs(below - above) / 2;
    f[3] = fabs(left - 2 * f[0] + right);
    f[4] = fabs(above - 2 * f[0] + below);
}

/* Sums are taken about the first pixel's features, so that a constant one has variance 0. */
static void covariance(const image *im, double out[DESCRIPTOR_SIZE])
{
    double origin[FEATURES], sum[FEATURES] = {0}, products[DESCRIPTOR_SIZE] = {0};
    features_at(im, 0, origin);
    for (size_t pixel = 0; pixel < INTERIOR; pixel++) {
        double f[FEATURES];
        features_at(im, pixel, f);
        for (size_t i = 0; i < FEATURES; i++) {
            sum[i] += f[i] -= origin[i];
            for (size_t j = 0; j <= i; j++)
                products[i * FEATURES + j] += f[i] * f[j];
        }
    }
    for (size_t i = 0; i < FEATURES; i++)
        for (size_t j = 0; j <= i; j++)
            out[i * FEATURES + j] = out[j * FEATURES + i] =
                (products[i * FEATURES + j] - sum[i] * sum[j] / INTERIOR) / (INTERIOR - 1);
}

ro_status describe_image(const image *grey, double descriptor[DESCRIPTOR_SIZE])
{
    if (grey->width == SIDE && grey->height == SIDE) {
        covariance(grey, descriptor);
        return RO_OK;
    }
    image scaled;
    TRY(image_resize(grey, SIDE, SIDE, &scaled));
    covariance(&scaled, descriptor);
    image_free(&scaled);
    return RO_OK;
}

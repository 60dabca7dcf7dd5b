#include "mean/descriptor.h"

#include "cli/parallel.h"
#include "io/image.h"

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

static ro_status describe_image(const image *grey, double descriptor[DESCRIPTOR_SIZE])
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

static ro_status allocate_descriptors(array *a)
{
    a->rank = 3;
    a->shape[1] = a->shape[2] = FEATURES;
    a->stored = (element_type){.kind = 'f', .size = sizeof(double)};
    return array_allocate(a);
}

typedef struct {
    const text_list *files;
    const array *stack;
    array *descriptors;
} describing;

static ro_status describe_file(size_t index, void *data)
{
    const describing *job = data;
    image im;
    TRY(image_read(job->files->items[job->descriptors->first + index], IMAGE_GREY, &im));
    const ro_status status =
        describe_image(&im, job->descriptors->values + index * DESCRIPTOR_SIZE);
    image_free(&im);
    return status;
}

ro_status describe_files(const text_list *files, array *a)
{
    TRY(allocate_descriptors(a));
    return for_each_sample("describing", a->shape[0], describe_file, &(describing){files, NULL, a});
}

unsigned levels_of(element_type type)
{
    return type.kind == 'u' && type.size <= 2 ? (1U << 8 * type.size) - 1 : 0;
}

static ro_status describe_page(size_t index, void *data)
{
    const describing *job = data;
    const array *stack = job->stack;
    image im;
    TRY(image_create(&im, stack->shape[2], stack->shape[1], IMAGE_GREY, levels_of(stack->stored)));
    const size_t size = array_sample_size(stack);
    for (size_t i = 0; i < size; i++)
        im.pixels[i] = (float)(stack->values[index * size + i] / (im.levels ? im.levels : 1));
    const ro_status status =
        describe_image(&im, job->descriptors->values + index * DESCRIPTOR_SIZE);
    image_free(&im);
    return status;
}

ro_status describe_stack(array *a)
{
    if (a->rank != 3 || a->is_complex)
        return FAIL(RO_BAD_ARGUMENT, "a stack of grey images has the shape count x height x width");
    array stack = *a;
    a->values = NULL;
    ro_status status = allocate_descriptors(a);
    if (status == RO_OK)
        status = for_each_sample("describing", a->shape[0], describe_page,
                                 &(describing){NULL, &stack, a});
    array_free(&stack);
    return status;
}

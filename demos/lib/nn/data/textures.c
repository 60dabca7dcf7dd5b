#include "nn/data/textures.h"

#include "cli/parallel.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>

const char *const texture_names[TEXTURE_KINDS] = {"bands", "checks", "dots",  "grid",
                                                  "lines", "noise",  "rings", "zigzag"};

/* From 0 to 1, at a place whose coordinates are angles. */
static double shade(size_t kind, double u, double v, gsl_rng *random)
{
    switch (kind) {
    case 0:
        return (1 + sin(u)) / 2;
    case 1:
        return sin(u) * sin(v) > 0;
    case 2:
        return cos(u) + cos(v) > 1;
    case 3:
        return fmax(cos(u), cos(v)) > 0.8;
    case 4:
        return cos(u) > 0.8;
    case 5:
        return gsl_rng_uniform(random);
    case 6:
        return sin(hypot(u, v)) > 0;
    default:
        return sin(u + 2 * asin(sin(v))) > 0;
    }
}

void paint_texture(size_t kind, gsl_rng *random, const image *picture)
{
    const double angle = gsl_ran_flat(random, -0.5, 0.5),
                 frequency = gsl_ran_flat(random, 0.5, 0.8);
    const double left = gsl_ran_flat(random, 0.3, 0.7) * (double)picture->width;
    const double top = gsl_ran_flat(random, 0.3, 0.7) * (double)picture->height;
    double dark[IMAGE_RGB], light[IMAGE_RGB];
    for (size_t c = 0; c < IMAGE_RGB; c++) {
        dark[c] = gsl_ran_flat(random, 0.1, 0.4);
        light[c] = gsl_ran_flat(random, 0.6, 0.9);
    }
    float *pixel = picture->pixels;
    for (size_t row = 0; row < picture->height; row++)
        for (size_t column = 0; column < picture->width; column++) {
            const double x = frequency * ((double)column - left),
                         y = frequency * ((double)row - top);
            const double s = shade(kind, x * cos(angle) + y * sin(angle),
                                   y * cos(angle) - x * sin(angle), random);
            for (size_t c = 0; c < IMAGE_RGB; c++)
                *pixel++ =
                    (float)(dark[c] + s * (light[c] - dark[c]) + gsl_ran_flat(random, -0.1, 0.1));
        }
}

ro_status random_vgg(tensors *file, gsl_rng *random)
{
    static const size_t widths[] = {IMAGE_RGB, 16, 32, 64};
    for (size_t k = 0; k < 3; k++) {
        char name[32];
        snprintf(name, sizeof name, "features.%zu.weight", 3 * k);
        const dimensions shape = DIMENSIONS(widths[k + 1], widths[k], 3, 3);
        void *room;
        TRY(tensors_reserve(file, name, TENSOR_F32, shape, &room));
        float *weight = room;
        for (size_t i = 0; i < dimensions_count(shape); i++)
            weight[i] = (float)gsl_ran_gaussian(random, sqrt(2 / (9 * (double)widths[k])));
    }
    return RO_OK;
}

typedef struct {
    const dataset *d;
    const extractor *e;
} studio;

static ro_status add_texture(size_t index, void *context)
{
    const studio *s = context;
    image picture;
    TRY(image_create(&picture, TEXTURE_SIZE, TEXTURE_SIZE, IMAGE_RGB, 0));
    gsl_rng *random = SEEDED_RANDOM(index + 2);
    s->d->samples[index].label = index % TEXTURE_KINDS;
    paint_texture(index % TEXTURE_KINDS, random, &picture);
    const ro_status status =
        extractor_run(s->e, thread_number(), &picture, s->d->values + index * sample_floats(s->d));
    image_free(&picture);
    return status;
}

ro_status texture_dataset(dataset *d, extractor *e, size_t each)
{
    tensors weights = {0};
    ro_status status = random_vgg(&weights, SEEDED_RANDOM(1));
    if (status == RO_OK)
        status =
            extractor_create(e, &weights, (image_size){TEXTURE_SIZE, TEXTURE_SIZE}, LAST_STAGE);
    tensors_free(&weights);
    TRY(status);
    TRY(dataset_create(d, each * TEXTURE_KINDS, e->shape));
    for (size_t k = 0; k < TEXTURE_KINDS; k++)
        TRY(text_list_add(&d->classes, texture_names[k]));
    return parallel_for(d->count, add_texture, &(studio){d, e});
}

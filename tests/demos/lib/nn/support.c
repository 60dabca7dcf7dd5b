#include "demos/lib/nn/support.h"

#include "nn/data/textures.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <sys/stat.h>

static void add_random(tensors *file, const char *module, const char *field, dimensions shape,
                       double low, double high)
{
    char name[TENSOR_NAME_SIZE];
    snprintf(name, sizeof name, "%s.%s", module, field);
    void *room;
    OK(tensors_reserve(file, name, TENSOR_F32, shape, &room));
    gsl_rng *random = SEEDED_RANDOM(file->count);
    for (size_t i = 0; i < dimensions_count(shape); i++)
        ((float *)room)[i] = (float)gsl_ran_flat(random, low, high);
}

static void add_unit(tensors *file, const char *block, const char *conv, const char *norm,
                     size_t in, size_t out, size_t kernel)
{
    char name[64];
    const double bound = sqrt(6 / (double)(in * kernel * kernel));
    snprintf(name, sizeof name, "%s%s", block, conv);
    add_random(file, name, "weight", DIMENSIONS(out, in, kernel, kernel), -bound, bound);
    snprintf(name, sizeof name, "%s%s", block, norm);
    add_random(file, name, "weight", DIMENSIONS(out), 0.5, 1);
    add_random(file, name, "bias", DIMENSIONS(out), 0, 0.5);
    add_random(file, name, "running_mean", DIMENSIONS(out), -0.2, 0.2);
    add_random(file, name, "running_var", DIMENSIONS(out), 0.5, 2);
}

void random_resnet(tensors *file, bool bottleneck)
{
    add_unit(file, "", "conv1", "bn1", 3, 8, 7);
    for (size_t stage = 1, in = 8; stage <= 4; stage++) {
        const size_t out = stage == 1 ? 8 : 12;
        char block[16];
        snprintf(block, sizeof block, "layer%zu.0.", stage);
        add_unit(file, block, "conv1", "bn1", in, 8, bottleneck ? 1 : 3);
        add_unit(file, block, "conv2", "bn2", 8, bottleneck ? 8 : out, 3);
        if (bottleneck)
            add_unit(file, block, "conv3", "bn3", 8, out, 1);
        if (stage > 1)
            add_unit(file, block, "downsample.0", "downsample.1", in, out, 1);
        in = out;
    }
}

void put_backbone(void)
{
    tensors file = {0};
    gsl_rng *random = SEEDED_RANDOM(1);
    OK(random_vgg(&file, random));
    OK(tensors_write(&file, "vgg.safetensors"));
    tensors_free(&file);
}

void put_textures(const char *folder, size_t each, size_t seed)
{
    enum { SIDE = 32, HEADER = 13, BYTES = SIDE * SIDE * IMAGE_RGB };
    image picture;
    OK(image_create(&picture, SIDE, SIDE, IMAGE_RGB, 0));
    gsl_rng *random = SEEDED_RANDOM(seed);
    mkdir(folder, 0777);
    for (size_t i = 0; i < 3 * each; i++) {
        const size_t kind = (size_t[]){0, 2, 5}[i / each];
        char path[PATH_MAX];
        unsigned char file[HEADER + BYTES] = "P6\n32 32\n255\n";
        paint_texture(kind, random, &picture);
        for (size_t k = 0; k < BYTES; k++)
            file[HEADER + k] = (unsigned char)(255 * picture.pixels[k]);
        OK(path_format(path, "%s/%s", folder, texture_names[kind]));
        mkdir(path, 0777);
        OK(path_format(path, "%s/%s/%zu.ppm", folder, texture_names[kind], i % each));
        put_bytes(path, file, sizeof file);
    }
    image_free(&picture);
}

double printed(const char *name)
{
    const char *line = strstr(text_of("out"), name);
    cr_assert(line, "no %s in: %s", name, text_of("out"));
    return strtod(line + strlen(name), NULL);
}

#include "nn/data/extractor.h"

#include "cli/parallel.h"

#include <stdlib.h>
#include <unistd.h>

static const char size_name[] = "input.size", width_name[] = "input.width";

/* Raise it when the same image and weights begin to give other maps, to retire cached ones. */
enum { RECIPE = 1 };

ro_status extractor_share(extractor *e, extractor *source, image_size size)
{
    e->size = size;
    TRY(backbone_create(&e->backbone, &source->net, size.height, size.width, threads_count(),
                        false));
    e->shape = backbone_shape(e->backbone);
    return RO_OK;
}

ro_status extractor_create(extractor *e, const tensors *file, image_size size, size_t stage)
{
    TRY(graph_load(&e->net, file, stage));
    return extractor_share(e, e, size);
}

ro_status extractor_open(extractor *e, const char *weights, image_size size, size_t stage)
{
    tensors file = {0};
    ro_status status = tensors_read(&file, weights);
    if (status == RO_OK)
        status = tensors_verify(&file);
    if (status == RO_OK)
        status = extractor_create(e, &file, size, stage);
    tensors_free(&file);
    return blame(weights, status);
}

bool holds_extractor(const tensors *file)
{
    return tensors_find(file, size_name) != NULL;
}

static ro_status get_side(const tensors *file, const char *name, uint64_t *side)
{
    size_t stored;
    TRY(tensors_get_count(file, name, &stored));
    *side = stored;
    return stored >= MIN_IMAGE_SIZE && stored <= MAX_IMAGE_SIZE
               ? RO_OK
               : FAIL(RO_BAD_ARGUMENT, "damaged: the image size is %zu", stored);
}

ro_status extractor_size(const tensors *file, image_size *size)
{
    if (!holds_extractor(file))
        return FAIL(RO_BAD_ARGUMENT, "it was made from arrays, and has no backbone for images");
    TRY(get_side(file, size_name, &size->height));
    return get_side(file, tensors_find(file, width_name) ? width_name : size_name, &size->width);
}

ro_status extractor_load(extractor *e, const tensors *file)
{
    image_size size;
    TRY(extractor_size(file, &size));
    return extractor_create(e, file, size, LAST_STAGE);
}

ro_status extractor_view(const extractor *e, tensors *file)
{
    if (!e->backbone)
        return RO_OK;
    TRY(tensors_set_count(file, size_name, e->size.height));
    if (e->size.width != e->size.height)
        TRY(tensors_set_count(file, width_name, e->size.width));
    return graph_view(&e->net, file);
}

void extractor_free(extractor *e)
{
    backbone_free(e->backbone);
    e->backbone = NULL;
    graph_free(&e->net);
    if (e->own_cache)
        rmdir(e->cache); /* if a run failed before its first image */
}

ro_status extractor_use_cache(extractor *e, const char *folder, const char *output)
{
    if (!folder && !output)
        return RO_OK;
    e->own_cache = !folder;
    TRY(path_format(e->cache, "%s%s", folder ? folder : output, folder ? "" : ".cache"));
    tensors all = {0};
    ro_status status = extractor_view(e, &all);
    if (status == RO_OK)
        status = tensors_set_count(&all, "recipe", RECIPE);
    if (status == RO_OK)
        e->fingerprint = tensors_checksum(&all);
    tensors_free(&all);
    return status == RO_OK ? cache_open(e->cache) : status;
}

void extractor_done(const extractor *e)
{
    if (e->own_cache)
        cache_remove(e->cache);
}

ro_status extractor_start_training(extractor *e, size_t lanes)
{
    backbone_free(e->backbone);
    e->fingerprint = 0;
    return backbone_create(&e->backbone, &e->net, e->size.height, e->size.width,
                           lanes > threads_count() ? lanes : threads_count(), true);
}

/* Planes of red, green and blue, standardized as for training on ImageNet. */
static void standardize(const image *picture, float *planes)
{
    static const float mean[] = {0.485F, 0.456F, 0.406F}, deviation[] = {0.229F, 0.224F, 0.225F};
    const size_t area = picture->width * picture->height;
    for (size_t c = 0; c < IMAGE_RGB; c++)
#pragma omp simd
        for (size_t i = 0; i < area; i++)
            planes[c * area + i] = (picture->pixels[i * IMAGE_RGB + c] - mean[c]) / deviation[c];
}

ro_status extractor_run(const extractor *e, size_t lane, const image *picture, float *maps)
{
    image stretched;
    TRY(image_resize(picture, e->size.width, e->size.height, &stretched));
    float *planes = NULL;
    ro_status status = allocate_floats(&planes, IMAGE_RGB, e->size.width * e->size.height);
    if (status == RO_OK) {
        standardize(&stretched, planes);
        status = backbone_forward(e->backbone, lane, planes, maps);
    }
    free(planes);
    image_free(&stretched);
    return status;
}

ro_status extractor_read(const extractor *e, size_t lane, image_file *file, float *maps)
{
    const size_t count = e->shape.channels * e->shape.height * e->shape.width;
    const bool cached = e->fingerprint != 0;
    file->broken = true;
    if (cached && !file->key)
        TRY(cache_key(file->path, e->fingerprint, &file->key));
    file->broken = false;
    if (cached && cache_get(e->cache, file->key, count, maps, &file->size))
        return RO_OK;
    image picture;
    ro_status status = image_read(file->path, IMAGE_RGB, &picture);
    file->broken = status != RO_OK && status != RO_NO_MEMORY;
    TRY(status);
    file->size = (image_size){picture.width, picture.height};
    status = extractor_run(e, lane, &picture, maps);
    image_free(&picture);
    return status == RO_OK && cached ? cache_put(e->cache, file->key, count, maps, file->size)
                                     : status;
}

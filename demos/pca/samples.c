#include "pca/samples.h"

#include "cli/parallel.h"
#include "compare/job.h"
#include "io/image.h"
#include "pca/example.h"

typedef struct {
    text_list images;
    array *samples;
} folder;

static ro_status load_image(size_t index, void *data)
{
    const folder *f = data;
    const array *a = f->samples;
    const char *path = f->images.items[a->first + index];
    image im;
    TRY(image_read(path, IMAGE_GREY, &im));
    const bool fits = im.height == a->shape[1] && im.width == a->shape[2];
    const size_t size = im.height * im.width;
    for (size_t i = 0; fits && i < size; i++)
        a->values[index * size + i] = im.pixels[i];
    image_free(&im);
    if (!fits)
        return FAIL(RO_BAD_ARGUMENT, "%s has %zu rows of %zu pixels, but %s has %zu of %zu", path,
                    im.height, im.width, f->images.items[0], a->shape[1], a->shape[2]);
    return RO_OK;
}

static ro_status load_folder(const char *path, const read_request *request, folder *f)
{
    array *a = f->samples;
    TRY(list_image_samples(path, request, &f->images, a));
    image first;
    TRY(image_read(f->images.items[0], IMAGE_GREY, &first));
    a->rank = 3;
    a->shape[1] = first.height;
    a->shape[2] = first.width;
    image_free(&first);
    TRY(blame(path, array_allocate(a)));
    return for_each_sample("reading", a->shape[0], load_image, f);
}

ro_status load_samples(const char *path, const read_request *request, array *a)
{
    if (!path) {
        TRY(make_example(a));
        note("no input, so the built-in example: %zu generated images of %zu x %zu", a->shape[0],
             a->shape[1], a->shape[2]);
        array_keep_shard(a, request);
        return RO_OK;
    }
    folder f = {.samples = a};
    const ro_status status =
        path_holds_images(path) ? load_folder(path, request, &f) : array_read(path, request, a);
    text_list_free(&f.images);
    TRY(status);
    char shape[SHAPE_TEXT_SIZE];
    const size_t n = array_sample_size(a);
    note("%s: read %s: %zu sample%s of %zu number%s", input_name(path), array_shape_text(a, shape),
         a->total, a->total == 1 ? "" : "s", n, n == 1 ? "" : "s");
    return RO_OK;
}

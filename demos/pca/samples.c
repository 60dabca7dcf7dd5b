#include "pca/samples.h"

#include "cli/parallel.h"
#include "io/image.h"
#include "pca/example.h"

static ro_status load_image(size_t index, void *data)
{
    const sample_set *s = data;
    const array *a = &s->data;
    const char *path = s->files.items[a->first + index];
    image im;
    TRY(image_read(path, IMAGE_GREY, &im));
    const bool fits = im.height == a->shape[1] && im.width == a->shape[2];
    const size_t size = im.height * im.width;
    for (size_t i = 0; fits && i < size; i++)
        a->values[index * size + i] = im.pixels[i];
    image_free(&im);
    if (!fits)
        return FAIL(RO_BAD_ARGUMENT, "%s has %zu rows of %zu pixels, but %s has %zu of %zu", path,
                    im.height, im.width, s->files.items[0], a->shape[1], a->shape[2]);
    return RO_OK;
}

static ro_status load_images(const job *j, sample_set *s)
{
    array *a = &s->data;
    if (s->request.samples_last == YES)
        return FAIL(RO_BAD_OPTION, "%s: each image is a sample, so nothing can be transposed",
                    s->path);
    TRY(path_is_folder(s->path) ? list_images(s->path, &s->files)
                                : text_list_add(&s->files, s->path));
    if (s->files.count == 0)
        return FAIL(RO_IO_ERROR, "%s: the folder holds no images", s->path);
    TRY(take_files_as_samples(j, s));
    image first;
    TRY(image_read(s->files.items[0], IMAGE_GREY, &first));
    a->rank = 3;
    a->shape[1] = first.height;
    a->shape[2] = first.width;
    image_free(&first);
    TRY(blame(s->path, array_allocate(a)));
    return for_each_sample("reading", a->shape[0], load_image, s);
}

ro_status load_samples(const job *j, sample_set *s)
{
    array *a = &s->data;
    if (!s->path) {
        TRY(make_example(a));
        note("no input, so the built-in example: %zu generated images of %zu x %zu", a->shape[0],
             a->shape[1], a->shape[2]);
        array_keep_shard(a, &s->request);
        return RO_OK;
    }
    s->request.sparse = true;
    TRY(path_holds_images(s->path) ? load_images(j, s) : array_read(s->path, &s->request, a));
    char shape[SHAPE_TEXT_SIZE];
    const size_t n = array_sample_size(a);
    note("%s: read %s: %zu %ssample%s of %zu number%s", input_name(s->path),
         array_shape_text(a, shape), a->total, a->row_starts ? "sparse " : "",
         a->total == 1 ? "" : "s", n, n == 1 ? "" : "s");
    return RO_OK;
}

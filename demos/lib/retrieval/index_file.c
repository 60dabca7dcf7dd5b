#include "cli/memory.h"
#include "retrieval/index.h"

#include <string.h>

static const char format[] = "riemopt-spdnet index";
enum { VERSION = 2 };

_Static_assert(sizeof(size_t) == sizeof(uint64_t), "labels and starts are saved as they are");

static ro_status save(const image_index *x, tensors *file, const char *path)
{
    const size_t images = x->names.count, regions = index_regions(x);
    TRY(tensors_set_text(file, "layers", x->layers.text));
    TRY(tensors_set_count(file, "input.channels", x->local.from));
    TRY(extractor_view(&x->source, file));
    TRY(parameters_view(x->parameters, file, ""));
    TRY(tensors_copy_strings(file, "names", &x->names));
    if (x->labels) {
        TRY(tensors_copy_strings(file, "classes", &x->classes));
        TRY(tensors_view(file, "labels", TENSOR_U64, DIMENSIONS(images), x->labels));
    }
    TRY(tensors_set_text(file, "regions", x->crops ? "cropped" : "cut"));
    TRY(tensors_view(file, "cameras", TENSOR_U64, DIMENSIONS(images), x->cameras));
    TRY(tensors_view(file, "hashes", TENSOR_U64, DIMENSIONS(images), x->hashes));
    TRY(tensors_view(file, "starts", TENSOR_U64, DIMENSIONS(images + 1), x->starts));
    TRY(tensors_view(file, "boxes", TENSOR_F32, DIMENSIONS(regions, 4), x->boxes));
    TRY(tensors_view(file, "descriptors", TENSOR_F32, DIMENSIONS(regions, x->global.to),
                     x->descriptors));
    return tensors_write_own(file, path, format, VERSION);
}

ro_status index_write(const image_index *x, const char *path)
{
    tensors file = {0};
    const ro_status status = save(x, &file, path);
    tensors_free(&file);
    return status;
}

static ro_status load_projection(image_index *x, projection *p, const tensors *file,
                                 const char *name, size_t from)
{
    char basis[PATH_MAX];
    dimensions shape = {0};
    TRY(path_format(basis, "%s.basis", name));
    if (tensors_find(file, basis))
        TRY(tensors_shape(file, basis, 2, &shape));
    if (shape.sizes[1] > from)
        return FAIL(RO_BAD_ARGUMENT, "damaged: %s has too many columns", basis);
    return add_projection(x, p, name, from, shape.sizes[1]);
}

static ro_status load_labels(image_index *x, const tensors *file)
{
    TRY(tensors_get_strings(file, "classes", &x->classes));
    TRY(resize_block((void **)&x->labels, x->names.count, sizeof(size_t)));
    TRY(tensors_get(file, "labels", TENSOR_U64, DIMENSIONS(x->names.count), x->labels));
    for (size_t i = 0; i < x->names.count; i++)
        if (x->labels[i] >= x->classes.count)
            return FAIL(RO_BAD_ARGUMENT, "damaged: a label has no class");
    return RO_OK;
}

/* A number for each image, which version 1 did not keep. */
static ro_status load_column(const image_index *x, const tensors *file, const char *name,
                             void **column)
{
    if (!tensors_find(file, name))
        return RO_OK;
    TRY(resize_block(column, x->names.count, sizeof(uint64_t)));
    return tensors_get(file, name, TENSOR_U64, DIMENSIONS(x->names.count), *column);
}

static ro_status load_collection(image_index *x, const tensors *file)
{
    TRY(tensors_get_strings(file, "names", &x->names));
    const size_t images = x->names.count;
    TRY(resize_block((void **)&x->starts, images + 1, sizeof(size_t)));
    TRY(tensors_get(file, "starts", TENSOR_U64, DIMENSIONS(images + 1), x->starts));
    dimensions shape;
    TRY(tensors_shape(file, "descriptors", 2, &shape));
    const size_t regions = shape.sizes[0];
    bool rising = x->starts[0] == 0 && x->starts[images] == regions;
    for (size_t i = 0; i < images; i++)
        rising = rising && x->starts[i] < x->starts[i + 1];
    if (!rising)
        return FAIL(RO_BAD_ARGUMENT, "damaged: its regions do not fit its images");
    TRY(resize_block((void **)&x->boxes, regions, sizeof(box)));
    TRY(tensors_get(file, "boxes", TENSOR_F32, DIMENSIONS(regions, 4), x->boxes));
    TRY(allocate_floats(&x->descriptors, regions, shape.sizes[1]));
    TRY(tensors_get(file, "descriptors", TENSOR_F32, DIMENSIONS(regions, x->global.to),
                    x->descriptors));
    TRY(load_column(x, file, "cameras", (void **)&x->cameras));
    TRY(load_column(x, file, "hashes", (void **)&x->hashes));
    const char *regions_are = tensors_text(file, "regions");
    x->crops = regions_are && strcmp(regions_are, "cropped") == 0;
    return tensors_find(file, "labels") ? load_labels(x, file) : RO_OK;
}

static ro_status load(image_index *x, const tensors *file, const dataset *queries)
{
    size_t channels;
    TRY(tensors_get_count(file, "input.channels", &channels));
    const char *layers = tensors_text(file, "layers");
    if (!layers || channels < 1 || channels > MAX_WIDTH)
        return FAIL(RO_BAD_ARGUMENT, "damaged: its layers are not described");
    const map_shape shape = queries->count ? queries->shape : (map_shape){channels, 1, 1};
    if (shape.channels != channels)
        return FAIL(RO_BAD_ARGUMENT, "it takes maps of %zu channels, but these have %zu", channels,
                    shape.channels);
    TRY(load_projection(x, &x->local, file, "local", channels));
    const ro_status status = index_prepare(x, layers, shape);
    TRY(status == RO_BAD_OPTION ? RO_BAD_ARGUMENT : status);
    TRY(load_projection(x, &x->global, file, "global", x->layers.out.columns));
    if (tensors_find(file, "global.offset"))
        TRY(add_global_offset(x));
    TRY(parameters_load(x->parameters, file, ""));
    return load_collection(x, file);
}

ro_status index_open(image_index *x, const char *path, const inputs *in, bool need_labels,
                     dataset *queries)
{
    tensors file = {0};
    ro_status status = blame(path, tensors_read_own(&file, path, format, VERSION));
    if (status == RO_OK && inputs_given(in))
        status = inputs_open_for(in, need_labels, &file, path, queries, &x->source);
    if (status == RO_OK)
        status = blame(path, load(x, &file, queries));
    tensors_free(&file);
    return status;
}

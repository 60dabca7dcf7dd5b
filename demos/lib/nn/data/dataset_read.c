/* Data sets from the user's folders and files. */
#include "cli/memory.h"
#include "io/array.h"
#include "nn/data/dataset.h"
#include "nn/data/names.h"

#include <float.h>
#include <math.h>
#include <riemopt/covariance.h>
#include <stdlib.h>
#include <string.h>

static ro_status one_sample_a_name(dataset *d)
{
    TRY(resize_block((void **)&d->samples, d->names.count, sizeof(sample)));
    for (d->count = 0; d->count < d->names.count; d->count++)
        d->samples[d->count] = (sample){.row = d->count, .file.path = d->names.items[d->count]};
    return RO_OK;
}

ro_status dataset_from_paths(dataset *d, size_t count, char *const *paths)
{
    for (size_t i = 0; i < count; i++)
        TRY(path_is_folder(paths[i]) ? list_images(paths[i], &d->names)
                                     : text_list_add(&d->names, paths[i]));
    return d->names.count ? one_sample_a_name(d) : FAIL(RO_BAD_ARGUMENT, "there are no images");
}

/* The subfolder of `folder` that holds `path`, or "". */
static ro_status class_of(const char *folder, const char *path, char name[PATH_MAX])
{
    path += strspn(path, "/");
    folder += strspn(folder, "/");
    size_t shared = strlen(folder);
    while (shared > 0 && folder[shared - 1] == '/')
        shared--;
    path += shared + strspn(path + shared, "/");
    const size_t length = strcspn(path, "/");
    return path_format(name, "%.*s", path[length] ? (int)length : 0, path);
}

static ro_status person_of(const char *path, char name[PATH_MAX])
{
    long identity;
    size_t camera;
    const bool named = read_person_name(path, &identity, &camera) && identity > DISTRACTOR;
    return path_format(name, "%.*s", named ? (int)strcspn(path_name(path), "_") : 0,
                       path_name(path));
}

static ro_status label_images(dataset *d, const char *folder, bool by_person)
{
    text_list_free(&d->classes);
    for (sample *s = d->samples; s < d->samples + d->count; s++) {
        char name[PATH_MAX];
        TRY(by_person ? person_of(s->file.path, name) : class_of(folder, s->file.path, name));
        TRY(set_class(d, s, name));
    }
    if (d->classes.count == 1 && find_class(&d->classes, NO_CLASS) == 0)
        text_list_free(&d->classes);
    return RO_OK;
}

ro_status dataset_from_folder(dataset *d, const char *folder)
{
    TRY(list_images(folder, &d->names));
    if (d->names.count == 0)
        return FAIL(RO_BAD_ARGUMENT, "%s: there are no images in it", folder);
    TRY(one_sample_a_name(d));
    TRY(label_images(d, folder, false));
    return d->classes.count ? RO_OK : label_images(d, folder, true);
}

ro_status dataset_create(dataset *d, size_t count, map_shape shape)
{
    d->shape = shape;
    TRY(allocate_floats(&d->values, count, sample_floats(d)));
    for (size_t i = 0; i < count; i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", i);
        TRY(text_list_add(&d->names, number));
    }
    TRY(one_sample_a_name(d));
    for (size_t i = 0; i < count; i++)
        d->samples[i].file.size = (image_size){shape.width, shape.height};
    return RO_OK;
}

static ro_status symmetrize_all(array *a)
{
    const size_t n = a->shape[1];
    for (size_t k = 0; k < a->shape[0]; k++) {
        double *x = a->values + k * n * n;
        for (size_t i = 0; i < n; i++)
            if (x[i * (n + 1)] < 0)
                return FAIL(RO_BAD_ARGUMENT, "matrix %zu has a negative diagonal entry", k);
        if (ro_covariance_symmetrize(n, false, x) != RO_OK)
            return FAIL(RO_BAD_ARGUMENT, "sample %zu (counting from 0): %s", k, ro_last_error());
    }
    return RO_OK;
}

static ro_status shape_of(const array *a, array_kind kind, map_shape *shape)
{
    char text[SHAPE_TEXT_SIZE];
    *shape = (map_shape){a->shape[1], a->rank == 4 ? a->shape[2] : 1, a->shape[a->rank - 1]};
    if (kind == ARRAY_VECTORS || (kind == ARRAY_MAPS && a->rank == 2))
        *shape = (map_shape){array_sample_size(a), 1, 1};
    if (kind == ARRAY_MAPS && (a->rank < 2 || a->rank > 4))
        return FAIL(RO_BAD_ARGUMENT, "it is %s, but feature maps are count x C x H x W",
                    array_shape_text(a, text));
    if (kind == ARRAY_MATRICES && (a->rank != 3 || a->shape[1] != a->shape[2]))
        return FAIL(RO_BAD_ARGUMENT, "it is %s, but matrices are count x n x n",
                    array_shape_text(a, text));
    return RO_OK;
}

static ro_status take_array(dataset *d, array *a, array_kind kind)
{
    map_shape shape;
    TRY(shape_of(a, kind, &shape));
    if (kind == ARRAY_MATRICES)
        TRY(symmetrize_all(a));
    TRY(dataset_create(d, a->shape[0], shape));
    double largest = 0;
    for (size_t i = 0, size = array_size(a); i < size; i++) {
        largest = fmax(largest, fabs(a->values[i]));
        d->values[i] = largest < FLT_MAX ? (float)a->values[i] : 0;
    }
    /* Maps are squared and summed. */
    const double limit = kind == ARRAY_MATRICES ? 1e32 : 1e15;
    if (largest > limit || largest < 1 / limit)
        return FAIL(RO_BAD_ARGUMENT, "its largest entry is %g, but float32 needs one from %g to %g",
                    largest, 1 / limit, limit);
    return RO_OK;
}

ro_status dataset_from_array(dataset *d, const char *path, const read_request *request,
                             array_kind kind)
{
    array a;
    TRY(array_read(path, request, &a));
    const ro_status status = take_array(d, &a, kind);
    array_free(&a);
    return blame(input_name(path), status);
}

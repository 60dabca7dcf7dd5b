/* Data sets from the user's folders and files. */
#include "cli/memory.h"
#include "io/array.h"
#include "io/matrix.h"
#include "nn/data/dataset.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t find_class(const path_list *classes, const char *name)
{
    for (size_t k = classes->count; k-- > 0;)
        if (strcmp(classes->items[k], name) == 0)
            return k;
    return classes->count;
}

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
                                     : path_list_add(&d->names, paths[i]));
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

ro_status dataset_from_folder(dataset *d, const char *folder, bool classes_only)
{
    TRY(list_images(folder, &d->names));
    if (d->names.count == 0)
        return FAIL(RO_BAD_ARGUMENT, "%s: there are no images in it", folder);
    TRY(one_sample_a_name(d));
    size_t kept = 0;
    for (size_t i = 0; i < d->count; i++) {
        char name[PATH_MAX];
        TRY(class_of(folder, d->names.items[i], name));
        if (!*name && classes_only)
            continue;
        if (!*name) {
            path_list_free(&d->classes);
            return RO_OK;
        }
        d->samples[kept] = d->samples[i];
        d->samples[kept].label = find_class(&d->classes, name);
        if (d->samples[kept++].label == d->classes.count)
            TRY(path_list_add(&d->classes, name));
    }
    if (kept == 0)
        return FAIL(RO_BAD_ARGUMENT, "%s: it needs a folder of images for each class", folder);
    if (kept < d->count)
        note("%s: passed over %zu images that are in no class's folder", folder, d->count - kept);
    d->count = kept;
    return RO_OK;
}

ro_status dataset_create(dataset *d, size_t count, map_shape shape)
{
    d->shape = shape;
    TRY(allocate_floats(&d->values, count, sample_floats(d)));
    for (size_t i = 0; i < count; i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", i);
        TRY(path_list_add(&d->names, number));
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
        if (symmetrize(n, x) != RO_OK)
            return FAIL(RO_BAD_ARGUMENT, "sample %zu (counting from 0): %s", k, ro_last_error());
    }
    return RO_OK;
}

static ro_status shape_of(const array *a, array_kind kind, map_shape *shape)
{
    char text[SHAPE_TEXT_SIZE];
    *shape = (map_shape){a->shape[1], a->rank == 4 ? a->shape[2] : 1, a->shape[a->rank - 1]};
    if (kind == ARRAY_VECTORS)
        *shape = (map_shape){array_sample_size(a), 1, 1};
    if (kind == ARRAY_MAPS && a->rank != 3 && a->rank != 4)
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

static const char *number_name(double label, char name[32])
{
    snprintf(name, 32, "%.0f", label + 0.0);
    return name;
}

/* The classes are the distinct labels, in rising order. */
static ro_status take_labels(dataset *d, const array *a, double *sorted)
{
    const size_t count = array_size(a);
    if (a->shape[0] != count && a->shape[0] != 1)
        return FAIL(
            RO_BAD_ARGUMENT,
            "it has %zu numbers in each row, but labels are one column, or the one headed 'label'",
            array_sample_size(a));
    if (count != d->count)
        return FAIL(RO_BAD_ARGUMENT, "it has %zu labels, for %zu samples", count, d->count);
    memcpy(sorted, a->values, count * sizeof(double));
    gsl_sort(sorted, 1, count);
    path_list_free(&d->classes);
    char name[32];
    for (size_t i = 0; i < count; i++) {
        if (sorted[i] != floor(sorted[i]) || fabs(sorted[i]) > 0x1p53)
            return FAIL(RO_BAD_ARGUMENT, "the label %g is not a whole number", sorted[i]);
        if (i == 0 || sorted[i] != sorted[i - 1])
            TRY(path_list_add(&d->classes, number_name(sorted[i], name)));
    }
    for (size_t i = 0; i < count; i++)
        d->samples[i].label = find_class(&d->classes, number_name(a->values[i], name));
    return RO_OK;
}

ro_status dataset_read_labels(dataset *d, const char *path)
{
    array a;
    TRY(blame("--labels takes whole numbers",
              array_read(path, &(read_request){.labels = true}, &a)));
    double *sorted = NULL;
    ro_status status = resize_numbers(&sorted, d->count);
    if (status == RO_OK)
        status = take_labels(d, &a, sorted);
    free(sorted);
    array_free(&a);
    return blame(input_name(path), status);
}

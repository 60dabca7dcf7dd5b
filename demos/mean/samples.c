#include "mean/samples.h"

#include "cli/memory.h"
#include "io/text_table.h"
#include "mean/descriptor.h"
#include "mean/example.h"

#include <string.h>

#define MATRIX_ENDINGS "npy|npz|mat|mtx|csv|tsv|txt|dat|gz"
#define FILE_HEADINGS "file|path|filename|image"

static ro_status add_listed(const char *list, const text_table *t, text_list *files)
{
    const size_t headed = text_table_find(t, FILE_HEADINGS),
                 column = headed < t->width ? headed : 0;
    for (size_t i = 0; i < t->rows; i++) {
        const char *name = text_table_cell(t, i, column);
        char path[PATH_MAX];
        TRY(path_format(path, "%.*s%s", *name == '/' ? 0 : (int)(path_name(list) - list), list,
                        name));
        TRY(text_list_add(files, path));
    }
    return t->rows ? RO_OK : FAIL(RO_IO_ERROR, "%s: it lists no file", input_name(list));
}

ro_status add_listed_files(const char *list, text_list *files)
{
    text_table t;
    ro_status status = text_table_read(list, FILE_HEADINGS, false, &t);
    if (status == RO_OK)
        status = add_listed(list, &t, files);
    text_table_free(&t);
    return status;
}

static bool has_image(const text_list *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (path_has_ending_among(files->items[i], IMAGE_ENDINGS))
            return true;
    return false;
}

/* Beside images, tables are notes and labels. Beside as many matrices, images may be their plots.
 */
static ro_status add_folder(const char *folder, bool images, text_list *files)
{
    const size_t first = files->count;
    TRY(list_files(folder, files));
    size_t pictures = 0, arrays = 0;
    for (size_t i = first; i < files->count; i++) {
        pictures += path_has_ending_among(files->items[i], IMAGE_ENDINGS);
        arrays += path_has_ending_among(files->items[i], MATRIX_ENDINGS);
    }
    if (!images && pictures && arrays > 1 && 2 * arrays > pictures)
        return FAIL(RO_IO_ERROR,
                    "%s: it holds %zu images and %zu files that may be matrices: say --images, or "
                    "name the matrices' files",
                    folder, pictures, arrays);
    keep_files(files, first, pictures ? IMAGE_ENDINGS : MATRIX_ENDINGS,
               pictures ? "images of a known kind" : "arrays of a known kind");
    return files->count > first
               ? RO_OK
               : FAIL(RO_IO_ERROR, "%s: the folder holds no images and no matrices", folder);
}

static ro_status expand_folders(bool images, text_list *files)
{
    text_list named = *files;
    *files = (text_list){0};
    ro_status status = RO_OK;
    for (size_t i = 0; status == RO_OK && i < named.count; i++)
        status = path_is_folder(named.items[i]) ? add_folder(named.items[i], images, files)
                                                : text_list_add(files, named.items[i]);
    text_list_free(&named);
    return status;
}

static ro_status read_one_matrix(const char *path, const form *f, read_request request,
                                 annotations *notes, array *a)
{
    request.shard = request.shards = 0;
    request.may_drop = request.drop_incomplete = false;
    request.label_column = NULL;
    request.headings = NULL;
    request.annotations = notes;
    TRY(array_read(path, &request, a));
    char shape[SHAPE_TEXT_SIZE];
    array_shape_text(a, shape);
    const ro_status status = make_one_matrix(a, f, notes->columns.count > 0);
    return status == RO_OK ? RO_OK
                           : FAIL(status, "%s: read %s, but %s", path, shape, ro_last_error());
}

static ro_status check_same_variables(const text_list *a, const text_list *b)
{
    for (size_t j = 0; a->count == b->count && j < a->count; j++)
        if (strcmp(a->items[j], b->items[j]) != 0)
            return FAIL(RO_BAD_ARGUMENT,
                        "it has '%.40s' where the first file has '%.40s'; --by-position pairs the "
                        "variables whatever their names",
                        a->items[j], b->items[j]);
    return RO_OK;
}

static ro_status add_matrix(sample_set *s, size_t index, const array *one, const annotations *notes,
                            bool by_name)
{
    array *a = &s->data;
    const text_list *expected =
        s->request.headings && s->request.headings->count ? s->request.headings : &s->notes.columns;
    if (one->shape[1] != a->shape[1] || one->is_complex != a->is_complex)
        return FAIL(RO_BAD_ARGUMENT,
                    "its matrix is %s of order %zu, but that of %s is %s of order %zu",
                    one->is_complex ? "complex" : "real", one->shape[1], s->files.items[0],
                    a->is_complex ? "complex" : "real", a->shape[1]);
    TRY(by_name ? check_same_variables(&notes->columns, expected) : RO_OK);
    memcpy(a->values + index * array_sample_size(a), one->values,
           array_size(one) * sizeof *a->values);
    return RO_OK;
}

/* The first file sets the order and the names, and only it has notes. */
static ro_status load_matrices(const form *f, sample_set *s)
{
    array *a = &s->data, one = {0};
    ro_status status = read_one_matrix(s->files.items[0], f, s->request, &s->notes, &one);
    *a = (array){3,
                 {a->shape[0], one.shape[1], one.shape[1]},
                 NULL,
                 a->first,
                 a->total,
                 one.stored,
                 .is_complex = one.is_complex};
    array_free(&one);
    TRY(status);
    status = array_allocate(a);
    pause_notes(true);
    for (size_t i = 0; status == RO_OK && i < a->shape[0]; i++) {
        const char *path = s->files.items[a->first + i];
        annotations notes = {0};
        status = read_one_matrix(path, f, s->request, &notes, &one);
        if (status == RO_OK)
            status = blame(path, add_matrix(s, i, &one, &notes, !f->by_position));
        annotations_free(&notes);
        array_free(&one);
    }
    pause_notes(false);
    return status;
}

static ro_status load_files(const job *j, const form *f, sample_set *s)
{
    TRY(expand_folders(f->images, &s->files));
    TRY(take_files_as_samples(j, s));
    const bool images = f->images || has_image(&s->files);
    const size_t count = s->files.count;
    TRY(images ? describe_files(&s->files, &s->data) : load_matrices(f, s));
    if (images)
        note("%s: read %zu image%s, each as a 5 x 5 covariance descriptor", s->path, count,
             count == 1 ? "" : "s");
    else
        note("read %zu file%s from %s on, each as a matrix of %zu x %zu", count,
             count == 1 ? "" : "s", s->files.items[0], s->data.shape[1], s->data.shape[1]);
    return RO_OK;
}

static ro_status load_file(form *f, sample_set *s)
{
    array *a = &s->data;
    const char *name = input_name(s->path);
    TRY(array_read(s->path, &s->request, a));
    TRY(ranks_meet());
    char shape[SHAPE_TEXT_SIZE];
    array_shape_text(a, shape);
    const ro_status status = make_stack(a, f, s->notes.columns.count > 0);
    if (status != RO_OK)
        return FAIL(status, "%s: read %s, but %s", name, shape, ro_last_error());
    if (f->images)
        note("%s: read %s, each image as a 5 x 5 covariance descriptor", name, shape);
    else
        note("%s: read %s: %zu %s%s of %zu x %zu", name, shape, a->total,
             a->is_complex ? "complex " : "",
             f->series       ? "covariances"
             : a->total == 1 ? "matrix"
                             : "matrices",
             a->shape[1], a->shape[2]);
    return RO_OK;
}

ro_status load_samples(const job *j, form f, sample_set *s)
{
    s->request.complex_numbers = true;
    s->request.series = f.series;
    s->request.whole_squares = !f.series && !f.images;
    if (!s->files.count && s->path && path_holds_images(s->path))
        TRY(text_list_add(&s->files, s->path));
    if (s->path)
        return s->files.count ? load_files(j, &f, s) : load_file(&f, s);
    TRY(make_example(&s->data));
    note("no input, so the built-in example: %zu generated matrices of %zu x %zu", s->data.shape[0],
         s->data.shape[1], s->data.shape[2]);
    array_keep_shard(&s->data, &s->request);
    return RO_OK;
}

/* Keeps the column headed "weight" of a table of several, and the weights of the samples kept. */
static ro_status take_weights(array *w, const text_list *headings, const sample_set *s)
{
    const annotations *notes = &s->notes;
    const size_t count = s->data.total + notes->dropped_count;
    size_t column = 0, step = 1, kept = 0;
    for (size_t j = 0; j < headings->count; j++)
        if (text_is_among(headings->items[j], "weight|weights")) {
            column = j;
            step = headings->count;
        }
    if (array_size(w) != count * step ||
        (step == 1 && w->shape[0] != count && array_sample_size(w) != count))
        return FAIL(RO_BAD_ARGUMENT,
                    "there are %zu weights for %zu matrices; they are one column, or the one "
                    "headed 'weight'",
                    array_size(w) / step, count);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (i - kept < notes->dropped_count && notes->dropped[i - kept] == i)
            continue;
        const double weight = w->values[kept++] = w->values[i * step + column];
        if (weight < 0)
            return FAIL(RO_BAD_ARGUMENT, "weight %zu (counting from 0) is negative", i);
        any |= weight > 0;
    }
    return any ? RO_OK : FAIL(RO_BAD_ARGUMENT, "all the weights are 0");
}

ro_status load_weights(const char *path, const sample_set *s, array *weights)
{
    annotations notes = {0};
    const read_request request = {.decimal_mark = s->request.decimal_mark,
                                  .comments = s->request.comments,
                                  .summaries = s->request.summaries,
                                  .labels = true,
                                  .vector_names = "weight|weights|w",
                                  .annotations = &notes};
    ro_status status = array_read(path, &request, weights);
    if (status == RO_OK)
        status = blame(input_name(path), take_weights(weights, &notes.columns, s));
    annotations_free(&notes);
    return status;
}

/* NumPy's .npz, a zip archive of .npy files, through libzip; and SciPy's sparse matrices in one. */
#include "io/formats/entries.h"
#include "io/formats/formats.h"
#include "io/formats/variables.h"
#include "io/paths.h"

#include <string.h>
#include <zip.h>

static ro_status unzip(void *member, char *out, size_t size, size_t *got)
{
    const zip_int64_t count = zip_fread(member, out, size);
    *got = count < 0 ? 0 : (size_t)count;
    return count < 0 ? FAIL(RO_IO_ERROR, "the archive is damaged: %s", zip_file_strerror(member))
                     : RO_OK;
}

static ro_status read_shape(source *s, const read_request *request, array *a)
{
    return read_npy_header(s, request, a, &(bool){0});
}

static ro_status read_member(zip_t *archive, const char *name, reader_fn reader,
                             const read_request *request, array *a)
{
    char path[PATH_MAX];
    TRY(path_format(path, "%s.npy", name));
    zip_stat_t about;
    zip_file_t *member = zip_stat(archive, path, 0, &about) ? NULL : zip_fopen(archive, path, 0);
    if (!member)
        return FAIL(RO_IO_ERROR, "%s: %s", path, zip_strerror(archive));
    source s = {.descriptor = -1, .produce = unzip, .producer = member, .size = about.size};
    const ro_status status = reader(&s, request, a);
    source_close(&s);
    zip_fclose(member);
    return status;
}

static ro_status read_variable(zip_t *archive, const char *file, const read_request *request,
                               array *a)
{
    variable_search q = {.request = request};
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        const char *path = zip_get_name(archive, (zip_uint64_t)i, 0);
        if (!path || !path_ends_with(path, ".npy"))
            continue;
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)strlen(path) - 4, path);
        array shape = {0};
        const ro_status status = read_member(archive, name, read_shape, request, &shape);
        if (status == RO_NO_MEMORY)
            return status;
        search_consider(&q, name, status, &shape);
    }
    if (!q.count && !*q.refusal)
        return FAIL(RO_IO_ERROR,
                    "this zip archive holds no .npy file: unzip it, or save a spreadsheet as CSV");
    TRY(search_finish(&q, file));
    return read_member(archive, q.best, read_npy, request, a);
}

enum { SHAPE, STARTS, INDICES, DATA, PARTS };

static bool is_index(double x, double end)
{
    return x >= 0 && x < end && x == (double)(size_t)x;
}

static ro_status add_compressed(const array parts[PARTS], bool by_rows, entries *e)
{
    const double *starts = parts[STARTS].values, *shape = parts[SHAPE].values;
    const double count = (double)parts[DATA].shape[0];
    for (size_t i = 0; i + 1 < parts[STARTS].shape[0]; i++) {
        if (!is_index(starts[i + 1], count + 1) || !is_index(starts[i], starts[i + 1] + 1))
            return FAIL(RO_IO_ERROR, "the sparse matrix has a damaged indptr");
        for (size_t k = (size_t)starts[i]; k < (size_t)starts[i + 1]; k++) {
            if (!is_index(parts[INDICES].values[k], shape[by_rows]))
                return FAIL(RO_IO_ERROR, "the sparse matrix has an index outside its shape");
            const size_t j = (size_t)parts[INDICES].values[k];
            TRY(entries_add(e, by_rows ? i : j, by_rows ? j : i,
                            parts[DATA].values + k * array_sample_size(&parts[DATA])));
        }
    }
    return RO_OK;
}

static ro_status read_sparse(zip_t *archive, const read_request *request, annotations *format,
                             array parts[PARTS], array *a)
{
    static const char *const names[PARTS] = {"shape", "indptr", "indices", "data"};
    TRY(read_member(archive, "format", read_npy,
                    &(read_request){.labels = true, .annotations = format}, &parts[SHAPE]));
    if (format->labels.count != 1 || !text_is_among(format->labels.items[0], "csr|csc"))
        return FAIL(RO_IO_ERROR,
                    "of SciPy's sparse formats, csr and csc are read: save it after tocsr()");
    const bool by_rows = text_is_among(format->labels.items[0], "csr");
    parts[SHAPE] = (array){0};
    for (size_t k = 0; k < PARTS; k++)
        TRY(read_member(archive, names[k], read_npy, &(read_request){0}, &parts[k]));
    const double *shape = parts[SHAPE].values;
    if (array_size(&parts[SHAPE]) != 2 || !is_index(shape[0], 0x1p53) ||
        !is_index(shape[1], 0x1p53) || (double)parts[STARTS].shape[0] != shape[!by_rows] + 1 ||
        parts[INDICES].shape[0] != parts[DATA].shape[0])
        return FAIL(RO_IO_ERROR, "the parts of the sparse matrix do not fit its shape");
    *a = (array){2,
                 {(size_t)shape[0], (size_t)shape[1]},
                 .stored = parts[DATA].stored,
                 .is_complex = parts[DATA].is_complex};
    array_choose_shard(a, request);
    entries e;
    TRY(entries_begin(&e, a, request->sparse));
    return entries_end(&e, add_compressed(parts, by_rows, &e));
}

ro_status read_npz(source *s, const read_request *request, array *a)
{
    if (s->size == SIZE_MAX)
        return FAIL(RO_IO_ERROR, "a zip archive cannot be read from a pipe, or gzipped");
    zip_t *archive = zip_open(s->path, ZIP_RDONLY, NULL);
    if (!archive)
        return FAIL(RO_IO_ERROR, "the zip archive is damaged or cut off");
    const bool sparse = !request->variable && zip_name_locate(archive, "format.npy", 0) >= 0 &&
                        zip_name_locate(archive, "shape.npy", 0) >= 0;
    annotations format = {0};
    array parts[PARTS] = {0};
    const ro_status status = sparse ? read_sparse(archive, request, &format, parts, a)
                                    : read_variable(archive, s->name, request, a);
    for (size_t k = 0; k < PARTS; k++)
        array_free(&parts[k]);
    annotations_free(&format);
    zip_discard(archive);
    return status;
}

#include "io/formats/matlab_variable.h"

#include "cli/memory.h"
#include "io/formats/entries.h"
#include "io/formats/formats.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1024 };

static element_type element_of(enum matio_types type)
{
    static const char kinds[] = {
        [MAT_T_INT8] = 'i',   [MAT_T_INT16] = 'i',  [MAT_T_INT32] = 'i',  [MAT_T_INT64] = 'i',
        [MAT_T_UINT8] = 'u',  [MAT_T_UINT16] = 'u', [MAT_T_UINT32] = 'u', [MAT_T_UINT64] = 'u',
        [MAT_T_SINGLE] = 'f', [MAT_T_DOUBLE] = 'f'};
    return type < sizeof kinds ? (element_type){.kind = kinds[type], .size = Mat_SizeOf(type)}
                               : (element_type){0};
}

/* matio gives the numbers of a dense array in the type of its class, however they are stored. */
static element_type element_of_class(enum matio_classes class)
{
    static const enum matio_types types[] = {
        [MAT_C_SPARSE] = MAT_T_DOUBLE, [MAT_C_DOUBLE] = MAT_T_DOUBLE, [MAT_C_SINGLE] = MAT_T_SINGLE,
        [MAT_C_INT8] = MAT_T_INT8,     [MAT_C_UINT8] = MAT_T_UINT8,   [MAT_C_INT16] = MAT_T_INT16,
        [MAT_C_UINT16] = MAT_T_UINT16, [MAT_C_INT32] = MAT_T_INT32,   [MAT_C_UINT32] = MAT_T_UINT32,
        [MAT_C_INT64] = MAT_T_INT64,   [MAT_C_UINT64] = MAT_T_UINT64};
    return element_of(types[class]);
}

static size_t entry_count(const matvar_t *v)
{
    size_t count = v->dims != NULL;
    for (int axis = 0; v->dims && axis < v->rank; axis++)
        count = size_product(count, v->dims[axis]);
    return count;
}

/* Unless the user says, MATLAB's habit holds for all but a stack of count x n x n. */
static bool has_samples_last(const matvar_t *v, answer last)
{
    if (v->rank < 3 || last != UNSAID)
        return v->rank >= 3 && last == YES;
    return v->rank > 3 || v->dims[0] == v->dims[1] || v->dims[1] != v->dims[2];
}

/* SciPy's users put the samples first, and MATLAB's last. A wrong axis goes unnoticed unless the
 * samples are symmetric, so the shape must not speak against the writer's habit. */
ro_status check_sample_axis(mat_t *file, const matvar_t *v, const read_request *request)
{
    if (v->class_type == MAT_C_CELL || v->rank < 3 || request->samples_last != UNSAID)
        return RO_OK;
    const char *header = Mat_GetHeader(file);
    const bool scipy =
        header && (strstr(header, "Platform: posix") || strstr(header, "Platform: nt"));
    const bool square_first = v->dims[0] == v->dims[1], square_last = v->dims[1] == v->dims[2];
    const bool plain = has_samples_last(v, UNSAID) != scipy || (square_first && !square_last) ||
                       (request->whole_squares && (square_first || square_last));
    if (plain && !request->series)
        return RO_OK;
    return FAIL(
        RO_IO_ERROR,
        "the stack may hold %zu samples or %zu: say --sample-axis first or --sample-axis last",
        v->dims[0], v->dims[v->rank - 1]);
}

static ro_status numeric_shape(const matvar_t *v, answer last, array *a)
{
    if (!v || v->class_type < MAT_C_SPARSE || v->class_type > MAT_C_UINT64)
        return FAIL(RO_IO_ERROR, "it holds no array of numbers");
    if (v->rank < 2 || v->rank >= MAX_RANK || entry_count(v) == 0)
        return FAIL(RO_IO_ERROR, "it is empty, or has more than %d axes", MAX_RANK - 1);
    a->rank = (size_t)v->rank;
    for (size_t axis = 0; axis < a->rank; axis++)
        a->shape[(axis + has_samples_last(v, last)) % a->rank] = v->dims[axis];
    a->stored = element_of_class(v->class_type);
    a->is_complex |= v->isComplex != 0;
    return RO_OK;
}

static ro_status cells_shape(matvar_t *v, answer last, array *a)
{
    const size_t count = entry_count(v);
    if (count == 0 || count > INT32_MAX || v->nbytes < count * sizeof(matvar_t *) || !v->data)
        return FAIL(RO_IO_ERROR, "it is an empty cell array");
    for (size_t i = 0; i < count; i++) {
        array cell = {0};
        if (numeric_shape(Mat_VarGetCell(v, (int)i), last, &cell) != RO_OK)
            return FAIL(RO_IO_ERROR, "cell {%zu}: %s", i + 1, ro_last_error());
        if (i > 0 && memcmp(cell.shape, a->shape, sizeof cell.shape) != 0)
            return FAIL(RO_IO_ERROR, "cell {%zu} has another size than cell {1}", i + 1);
        memcpy(a->shape, cell.shape, sizeof cell.shape);
        a->rank = cell.rank;
        a->stored = cell.stored;
        a->is_complex |= cell.is_complex;
    }
    if (count > 1 && a->rank == 2) {
        memmove(a->shape + 1, a->shape, a->rank++ * sizeof *a->shape);
        a->shape[0] = 1;
    }
    a->shape[0] = size_product(a->shape[0], count);
    return RO_OK;
}

/* The rows of a matrix of characters, or a cell array of such rows. */
static bool is_text(matvar_t *v)
{
    if (v && v->class_type == MAT_C_CELL && v->data && entry_count(v) > 0)
        v = Mat_VarGetCell(v, 0);
    return v && v->class_type == MAT_C_CHAR && v->rank == 2;
}

ro_status variable_shape(matvar_t *v, const read_request *request, array *a)
{
    const bool cells = v->class_type == MAT_C_CELL;
    if (!request->labels || !is_text(v))
        return cells ? cells_shape(v, request->samples_last, a)
                     : numeric_shape(v, request->samples_last, a);
    *a = (array){1, {cells ? entry_count(v) : v->dims[0]}, .stored.kind = 'U'};
    return RO_OK;
}

/* The samples of a variable, or the rows of a matrix, from `first` on. */
typedef struct {
    size_t first, count;
} range;

static ro_status damaged(void)
{
    return FAIL(RO_IO_ERROR, "the numbers are damaged, cut off or too large for memory");
}

/* matio keeps the real and the imaginary parts apart. */
static const char *part_of(const matvar_t *v, const void *data, size_t part)
{
    const mat_complex_split_t *split = data;
    return !v->isComplex ? data : part ? split->Im : split->Re;
}

static ro_status add_sparse_entries(mat_t *file, matvar_t *v, entries *e)
{
    if (!v->data && (Mat_VarReadDataAll(file, v) != 0 || !v->data))
        return damaged();
    const mat_sparse_t *sparse = v->data;
    const element_type type = element_of(v->data_type);
    const size_t columns = v->dims[1];
    if (!element_type_is_known(type) || v->rank != 2 || sparse->njc != columns + 1 || !sparse->jc)
        return damaged();
    for (size_t j = 0; j < columns; j++)
        for (size_t k = sparse->jc[j]; k < sparse->jc[j + 1]; k++) {
            if (k >= sparse->nir || k >= sparse->ndata || sparse->ir[k] >= v->dims[0])
                return damaged();
            double value[2] = {0};
            for (size_t part = 0; part < (v->isComplex ? 2 : 1); part++)
                elements_to_doubles(type, part_of(v, sparse->data, part) + k * type.size, 1,
                                    &value[part]);
            TRY(entries_add(e, sparse->ir[k], j, value));
        }
    return RO_OK;
}

/* Makes each of `pages` column-major arrays row-major, with its entries `step` doubles apart. A run
 * goes down a page's first axis. */
static void reorder(element_type type, const char *elements, size_t pages, size_t rank,
                    const size_t *shape, size_t step, double *out)
{
    size_t page = 1;
    for (size_t axis = 0; axis < rank; axis++)
        page *= shape[axis];
    const size_t rows = shape[0], stride = step * page / rows;
    for (size_t done = 0, run; done < pages * page; done += run) {
        run = size_min(rows - done % rows, CHUNK);
        double chunk[CHUNK];
        elements_to_doubles(type, elements + done * type.size, run, chunk);
        double *place =
            out + step * (done / page * page + row_major_position(rank, shape, done % page));
        for (size_t i = 0; i < run; i++)
            place[i * stride] = chunk[i];
    }
}

static ro_status read_slab(mat_t *file, matvar_t *v, size_t along, range samples, void **elements)
{
    int start[MAX_RANK] = {0}, stride[MAX_RANK], edge[MAX_RANK];
    for (size_t axis = 0; axis < (size_t)v->rank; axis++) {
        if (v->dims[axis] > INT_MAX)
            return FAIL(RO_IO_ERROR, "matio reads no shard of an axis over %d long", INT_MAX);
        stride[axis] = 1;
        edge[axis] = (int)v->dims[axis];
    }
    start[along] = (int)samples.first;
    edge[along] = (int)samples.count;
    TRY(resize_block(elements, entry_count(v) / v->dims[along] * samples.count,
                     element_of_class(v->class_type).size));
    return Mat_VarReadData(file, v, *elements, start, stride, edge) == 0 ? RO_OK : damaged();
}

static ro_status read_whole(mat_t *file, matvar_t *v)
{
    const size_t bytes = entry_count(v) * element_of_class(v->class_type).size;
    return Mat_VarReadDataAll(file, v) == 0 && v->data && v->nbytes >= bytes ? RO_OK : damaged();
}

/* `out` is zero, and has `step` doubles for an entry. */
static ro_status read_samples(mat_t *file, matvar_t *v, size_t along, range samples, size_t step,
                              double *out)
{
    if (v->class_type == MAT_C_SPARSE) {
        array rows = {2, {samples.count, v->dims[1]}, out, samples.first, .is_complex = step == 2};
        return add_sparse_entries(file, v, &(entries){.matrix = &rows});
    }
    /* matio 1.5.23 seeks to wrong places in a slab of over three axes. */
    const bool whole = samples.count == v->dims[along] || v->rank > 3 || v->isComplex;
    if (whole && !along && samples.count < v->dims[0]) {
        const size_t size = entry_count(v) / v->dims[0] * step;
        double *all = calloc(v->dims[0], size * sizeof *all);
        const ro_status status =
            all ? read_samples(file, v, 0, (range){0, v->dims[0]}, step, all) : FAIL_MEMORY();
        if (status == RO_OK)
            memcpy(out, all + samples.first * size, samples.count * size * sizeof *all);
        free(all);
        return status;
    }
    void *slab = NULL;
    const ro_status status =
        whole ? read_whole(file, v) : read_slab(file, v, along, samples, &slab);
    for (size_t part = 0; status == RO_OK && part < (v->isComplex ? 2 : 1); part++) {
        const element_type type = element_of_class(v->class_type);
        const size_t skipped = entry_count(v) / v->dims[along] * samples.first * type.size;
        const char *elements = whole ? part_of(v, v->data, part) + skipped : slab;
        size_t shape[MAX_RANK];
        memcpy(shape, v->dims, (size_t)v->rank * sizeof *shape);
        shape[along] = samples.count;
        reorder(type, elements, along ? samples.count : 1, along ? along : (size_t)v->rank, shape,
                step, out + part);
    }
    free(slab);
    return status;
}

static ro_status read_texts(mat_t *file, matvar_t *v, text_list *texts)
{
    if (!is_text(v) || v->class_type != MAT_C_CHAR || Mat_VarReadDataAll(file, v) != 0 ||
        !v->data || !entry_count(v))
        return FAIL(RO_IO_ERROR, "a label is empty, or is no text");
    const size_t unit = Mat_SizeOf(v->data_type), rows = v->dims[0], size = v->nbytes / rows;
    if (unit < 1 || unit > 2 || size > LONGEST_TEXT || (rows > 1 && size != unit * v->dims[1]))
        return FAIL(RO_IO_ERROR, "these characters cannot be read: save them with cellstr");
    const char *encoding = unit == 1 ? "UTF-8" : BIG_ENDIAN_MACHINE ? "UTF-16BE" : "UTF-16LE";
    for (size_t i = 0; i < rows; i++) {
        char bytes[LONGEST_TEXT];
        for (size_t k = 0; k < size / unit; k++)
            memcpy(bytes + k * unit, (const char *)v->data + (k * rows + i) * unit, unit);
        TRY(text_list_decode(texts, encoding, bytes, size));
    }
    return RO_OK;
}

ro_status variable_values(mat_t *file, matvar_t *v, const read_request *request, array *a)
{
    const bool cells = v->class_type == MAT_C_CELL;
    for (size_t i = 0; holds_text(a) && i < (cells ? a->total : 1); i++)
        TRY(read_texts(file, cells ? Mat_VarGetCell(v, (int)i) : v, &request->annotations->labels));
    if (holds_text(a))
        return RO_OK;
    entries e;
    TRY(entries_begin(&e, a, v->class_type == MAT_C_SPARSE && request->sparse));
    if (v->class_type == MAT_C_SPARSE)
        return entries_end(&e, add_sparse_entries(file, v, &e));
    const size_t in_part = cells ? a->total / entry_count(v) : a->total;
    for (size_t done = 0, count; done < a->shape[0]; done += count) {
        const size_t sample = a->first + done;
        matvar_t *part = cells ? Mat_VarGetCell(v, (int)(sample / in_part)) : v;
        const size_t along =
            has_samples_last(part, request->samples_last) ? (size_t)part->rank - 1 : 0;
        count = size_min(in_part - sample % in_part, a->shape[0] - done);
        const range wanted =
            in_part == 1 ? (range){0, part->dims[along]} : (range){sample % in_part, count};
        TRY(read_samples(file, part, along, wanted, a->is_complex ? 2 : 1,
                         a->values + done * array_sample_size(a)));
    }
    return RO_OK;
}

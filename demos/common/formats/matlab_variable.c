#include "common/formats/matlab_variable.h"

#include "common/formats/formats.h"
#include "common/memory.h"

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

static size_t entry_count(const matvar_t *v)
{
    size_t count = v->dims != NULL;
    for (int axis = 0; v->dims && axis < v->rank; axis++)
        count = size_product(count, v->dims[axis]);
    return count;
}

/* Only SciPy's count x n x n has its samples first. */
static bool has_samples_last(const matvar_t *v)
{
    return v->rank > 3 || (v->rank == 3 && (v->dims[0] == v->dims[1] || v->dims[1] != v->dims[2]));
}

static ro_status numeric_shape(const matvar_t *v, array *a)
{
    if (!v || v->class_type < MAT_C_SPARSE || v->class_type > MAT_C_UINT64)
        return FAIL(RO_IO_ERROR, "it holds no array of numbers");
    if (v->isComplex)
        return FAIL(RO_IO_ERROR, "it is complex, and only real numbers are read");
    if (v->rank < 2 || v->rank >= MAX_RANK || entry_count(v) == 0)
        return FAIL(RO_IO_ERROR, "it is empty, or has more than %d axes", MAX_RANK - 1);
    a->rank = (size_t)v->rank;
    for (size_t axis = 0; axis < a->rank; axis++)
        a->shape[(axis + has_samples_last(v)) % a->rank] = v->dims[axis];
    a->stored = element_of(v->data_type);
    return RO_OK;
}

static ro_status cells_shape(matvar_t *v, array *a)
{
    const size_t count = entry_count(v);
    if (count == 0 || count > INT32_MAX || v->nbytes < count * sizeof(matvar_t *) || !v->data)
        return FAIL(RO_IO_ERROR, "it is an empty cell array");
    for (size_t i = 0; i < count; i++) {
        array cell = {0};
        if (numeric_shape(Mat_VarGetCell(v, (int)i), &cell) != RO_OK)
            return FAIL(RO_IO_ERROR, "cell {%zu}: %s", i + 1, ro_last_error());
        if (i > 0 && memcmp(cell.shape, a->shape, sizeof cell.shape) != 0)
            return FAIL(RO_IO_ERROR, "cell {%zu} has another size than cell {1}", i + 1);
        memcpy(a->shape, cell.shape, sizeof cell.shape);
        a->rank = cell.rank;
        a->stored = cell.stored;
    }
    if (count > 1 && a->rank == 2) {
        memmove(a->shape + 1, a->shape, a->rank++ * sizeof *a->shape);
        a->shape[0] = 1;
    }
    a->shape[0] = size_product(a->shape[0], count);
    return RO_OK;
}

ro_status variable_shape(matvar_t *v, array *a)
{
    return v->class_type == MAT_C_CELL ? cells_shape(v, a) : numeric_shape(v, a);
}

static ro_status copy_sparse(const matvar_t *v, element_type type, double *out)
{
    const mat_sparse_t *sparse = v->data;
    const size_t rows = v->dims[0], columns = v->dims[1];
    if (v->rank != 2 || sparse->njc != columns + 1 || !sparse->jc)
        return FAIL(RO_IO_ERROR, "the sparse matrix is damaged");
    memset(out, 0, rows * columns * sizeof *out);
    for (size_t j = 0; j < columns; j++)
        for (size_t k = sparse->jc[j]; k < sparse->jc[j + 1]; k++) {
            if (k >= sparse->nir || k >= sparse->ndata || sparse->ir[k] >= rows)
                return FAIL(RO_IO_ERROR, "the sparse matrix is damaged");
            elements_to_doubles(type, (const char *)sparse->data + k * type.size, 1,
                                &out[sparse->ir[k] * columns + j]);
        }
    return RO_OK;
}

static ro_status copy_numeric(const matvar_t *v, double *out)
{
    const element_type type = element_of(v->data_type);
    const size_t count = entry_count(v);
    if (v->data && element_type_is_known(type) && v->class_type == MAT_C_SPARSE)
        return copy_sparse(v, type, out);
    if (!v->data || !element_type_is_known(type) || v->nbytes < count * type.size)
        return FAIL(RO_IO_ERROR, "its numbers are damaged");
    /* A page is a sample, or all of the variable. A run goes down a page's first axis. */
    const size_t rank = (size_t)v->rank - has_samples_last(v), rows = v->dims[0];
    const size_t page = has_samples_last(v) ? count / v->dims[rank] : count;
    for (size_t done = 0, run; done < count; done += run) {
        const size_t left = rows - done % rows, stride = page / rows;
        run = left < CHUNK ? left : CHUNK;
        double chunk[CHUNK];
        elements_to_doubles(type, (const char *)v->data + done * type.size, run, chunk);
        double *place = out + done / page * page + row_major_position(rank, v->dims, done % page);
        for (size_t i = 0; i < run; i++)
            place[i * stride] = chunk[i];
    }
    return RO_OK;
}

ro_status variable_values(matvar_t *v, array *a)
{
    if (v->class_type != MAT_C_CELL)
        return copy_numeric(v, a->values);
    const size_t count = entry_count(v);
    for (size_t i = 0; i < count; i++)
        TRY(copy_numeric(Mat_VarGetCell(v, (int)i), a->values + i * (array_size(a) / count)));
    return RO_OK;
}

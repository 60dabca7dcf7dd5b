#include "io/array.h"
#include "io/formats/formats.h"
#include "io/output.h"
#include "io/paths.h"

#include <stdlib.h>
#include <string.h>

static ro_status write_npy(FILE *file, const char *name, const array *a)
{
    (void)name;
    char header[2 * SHAPE_TEXT_SIZE];
    int length = sprintf(header, "{'descr': '%cf8', 'fortran_order': False, 'shape': (",
                         BIG_ENDIAN_MACHINE ? '>' : '<');
    for (size_t axis = 0; axis < a->rank; axis++)
        length += sprintf(header + length, "%zu, ", a->shape[axis]);
    length += sprintf(header + length, ")}");
    const int padded = (10 + length + 1 + 63) / 64 * 64 - 10; /* the data start on 64 bytes */
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, padded % 256, padded / 256, padded - 1, header);
    fwrite(a->values, sizeof *a->values, array_size(a), file);
    return RO_OK;
}

/* Level 5, uncompressed. matio writes only to a path, and does not report a full disk. */
static ro_status write_matlab(FILE *file, const char *name, const array *a)
{
    enum { MI_INT8 = 1, MI_INT32 = 5, MI_UINT32, MI_DOUBLE = 9, MI_MATRIX = 14, MX_DOUBLE = 6 };
    if (a->rank > 3 || array_size(a) > INT32_MAX / 8 - 64)
        return FAIL(RO_IO_ERROR, "the array is too large for a .mat file: write .npy");
    const bool stack = a->rank == 3;
    const uint32_t pages = stack ? (uint32_t)a->shape[0] : 1, rows = (uint32_t)a->shape[stack];
    const uint32_t columns = a->rank > 1 ? (uint32_t)a->shape[a->rank - 1] : 1;
    const uint32_t bytes = 8 * pages * rows * columns, letters = (uint32_t)strlen(name);
    const uint32_t padding = -letters % 8;

    fprintf(file, "%-124s", "MATLAB 5.0 MAT-file, written by riemopt");
    fwrite((uint16_t[]){0x0100, 'M' << 8 | 'I'}, 2, 2, file);
    fwrite((uint32_t[]){MI_MATRIX, 48U + 8U * stack + letters + padding + bytes}, 4, 2, file);
    fwrite((uint32_t[]){MI_UINT32, 8, MX_DOUBLE, 0}, 4, 4, file);
    fwrite((uint32_t[]){MI_INT32, stack ? 12 : 8, rows, columns, pages, 0}, 4, stack ? 6 : 4, file);
    fwrite((uint32_t[]){MI_INT8, letters}, 4, 2, file);
    fputs(name, file);
    fwrite((char[8]){0}, 1, padding, file);
    fwrite((uint32_t[]){MI_DOUBLE, bytes}, 4, 2, file);
    for (size_t page = 0; page < pages; page++)
        for (size_t j = 0; j < columns; j++)
            for (size_t i = 0; i < rows; i++)
                fwrite(&a->values[(page * rows + i) * columns + j], 8, 1, file);
    return RO_OK;
}

void print_rows(FILE *file, char separator, size_t rows, size_t columns, const double *values)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            fprintf(file, "%.17g%c", *values++, j + 1 < columns ? separator : '\n');
}

static const struct format {
    const char *ending;
    ro_status (*write)(FILE *file, const char *name, const array *a);
    char separator; /* of a table, which has no `write` */
} FORMATS[] = {{".npy", write_npy, 0},
               {".mat", write_matlab, 0},
               {".csv", NULL, ','},
               {".tsv", NULL, '\t'},
               {".txt", NULL, ' '}};

static ro_status find_format(const char *path, const struct format **f)
{
    for (*f = FORMATS; *f < FORMATS + sizeof FORMATS / sizeof *FORMATS; ++*f)
        if (path_ends_with(path, (*f)->ending))
            return RO_OK;
    return FAIL(RO_BAD_OPTION, "%s: the name must end in .npy, .mat, .csv, .tsv or .txt", path);
}

ro_status array_check_output(const char *path)
{
    const struct format *f;
    TRY(find_format(path, &f));
    return output_check(path);
}

ro_status array_write(const char *path, const char *name, size_t rank, const size_t *shape,
                      const double *values)
{
    const struct format *f;
    TRY(find_format(path, &f));
    array a = {.rank = rank, .values = (double *)values};
    memcpy(a.shape, shape, rank * sizeof *shape);
    output o;
    TRY(output_open(&o, path));
    if (f->write)
        return output_close(&o, blame(path, f->write(o.file, name, &a)));
    print_rows(o.file, f->separator, shape[0], array_sample_size(&a), values);
    return output_close(&o, RO_OK);
}

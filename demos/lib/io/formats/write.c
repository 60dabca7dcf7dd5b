#include "io/formats/cell.h"
#include "io/formats/formats.h"
#include "io/output.h"
#include "io/paths.h"

#include <stdlib.h>
#include <string.h>

void write_npy_header(FILE *file, char kind, size_t size, const array *a)
{
    char header[2 * SHAPE_TEXT_SIZE];
    int length = sprintf(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                         BIG_ENDIAN_MACHINE ? '>' : '<', kind, size);
    for (size_t axis = 0; axis < a->rank; axis++)
        length += sprintf(header + length, "%zu, ", a->shape[axis]);
    length += sprintf(header + length, ")}");
    const int padded = (10 + length + 1 + 63) / 64 * 64 - 10; /* the data start on 64 bytes */
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, padded % 256, padded / 256, padded - 1, header);
}

static void write_npy(FILE *file, const array *a, bool single)
{
    write_npy_header(file, a->is_complex ? 'c' : 'f', (single ? 4U : 8U) << a->is_complex, a);
    const size_t size = array_size(a);
    for (size_t i = 0; single && i < size; i++)
        fwrite(&(float){(float)a->values[i]}, sizeof(float), 1, file);
    fwrite(a->values, sizeof *a->values, single ? 0 : size, file);
}

/* Level 5, uncompressed. matio writes only to a path, and does not report a full disk. */
static ro_status write_matlab(FILE *file, const char *name, const array *a)
{
    enum { MI_INT8 = 1, MI_INT32 = 5, MI_UINT32, MI_DOUBLE = 9, MI_MATRIX = 14, MX_DOUBLE = 6 };
    enum { COMPLEX_FLAG = 0x800 };
    if (a->rank > 3 || array_size(a) > INT32_MAX / 8 - 64)
        return FAIL(RO_IO_ERROR, "the array is too large for a .mat file: write .npy");
    const bool stack = a->rank == 3;
    const uint32_t pages = stack ? (uint32_t)a->shape[0] : 1, rows = (uint32_t)a->shape[stack];
    const uint32_t columns = a->rank > 1 ? (uint32_t)a->shape[a->rank - 1] : 1;
    const uint32_t bytes = 8 * pages * rows * columns, letters = (uint32_t)strlen(name);
    const uint32_t padding = -letters % 8, parts = a->is_complex ? 2 : 1;

    fprintf(file, "%-124s", "MATLAB 5.0 MAT-file, written by riemopt");
    fwrite((uint16_t[]){0x0100, 'M' << 8 | 'I'}, 2, 2, file);
    fwrite((uint32_t[]){MI_MATRIX, 40U + 8U * stack + letters + padding + parts * (8 + bytes)}, 4,
           2, file);
    fwrite((uint32_t[]){MI_UINT32, 8, MX_DOUBLE + (parts - 1) * COMPLEX_FLAG, 0}, 4, 4, file);
    fwrite((uint32_t[]){MI_INT32, stack ? 12 : 8, rows, columns, pages, 0}, 4, stack ? 6 : 4, file);
    fwrite((uint32_t[]){MI_INT8, letters}, 4, 2, file);
    fputs(name, file);
    fwrite((char[8]){0}, 1, padding, file);
    for (size_t part = 0; part < parts; part++) {
        fwrite((uint32_t[]){MI_DOUBLE, bytes}, 4, 2, file);
        for (size_t page = 0; page < pages; page++)
            for (size_t j = 0; j < columns; j++)
                for (size_t i = 0; i < rows; i++)
                    fwrite(&a->values[((page * rows + i) * columns + j) * parts + part], 8, 1,
                           file);
    }
    return RO_OK;
}

void print_text_cell(FILE *file, const char *text, char separator)
{
    const char start = text[strspn(text, " \t\r\n")];
    const bool formula = start && strchr("=+-@", start) && !is_number(read_cell(text, 0).kind);
    const bool quoted = separator == '\t'
                            ? *text == '"'
                            : !*text || strchr("#%", *text) || strchr(text, separator) ||
                                  strpbrk(text, "\";\t\r\n");
    fputs(quoted ? "\"" : "", file);
    fputs(formula ? "'" : "", file);
    for (; *text; text++)
        if (separator == '\t' && strchr("\t\r\n", *text))
            fputs(*text == '\t' ? "\\t" : *text == '\r' ? "\\r" : "\\n", file);
        else if (quoted && *text == '"')
            fputs("\"\"", file);
        else
            fputc(*text, file);
    fputs(quoted ? "\"" : "", file);
}

/* The names of the rows have no heading, as from pandas and R. A complex number is as NumPy's. */
void print_array(FILE *file, char separator, const array *a, const write_request *request)
{
    const size_t size = array_sample_size(a), parts = a->is_complex ? 2 : 1;
    const text_list *rows = request ? request->rows : NULL,
                    *columns = request ? request->columns : NULL;
    const bool named_rows = rows && rows->count;
    for (size_t j = 0; columns && j < columns->count; j++) {
        if (j || (named_rows && separator != ' '))
            fputc(separator, file);
        print_text_cell(file, columns->items[j], separator);
        fputs(j + 1 < columns->count ? "" : "\n", file);
    }
    const double *x = a->values;
    for (size_t i = 0; i < a->shape[0]; i++) {
        if (named_rows) {
            print_text_cell(file, rows->items[i], separator);
            fputc(separator, file);
        }
        for (size_t j = parts; j <= size; j += parts, x += parts) {
            if (a->is_complex)
                fprintf(file, "%.17g%+.17gj%c", x[0], x[1], j < size ? separator : '\n');
            else
                fprintf(file, "%.17g%c", *x, j < size ? separator : '\n');
        }
    }
}

char text_separator(const char *path)
{
    if (path_ends_with(path, ".csv"))
        return ',';
    if (path_ends_with(path, ".tsv"))
        return '\t';
    return path_ends_with(path, ".txt") ? ' ' : '\0';
}

static ro_status check_ending(const char *path)
{
    if (text_separator(path) || path_ends_with(path, ".npy") || path_ends_with(path, ".mat"))
        return RO_OK;
    return FAIL(RO_BAD_OPTION, "%s: the name must end in .npy, .mat, .csv, .tsv or .txt", path);
}

ro_status array_check_output(const char *path)
{
    TRY(check_ending(path));
    return output_check(path);
}

ro_status array_save(const char *path, const char *name, const array *a,
                     const write_request *request)
{
    TRY(check_ending(path));
    output o;
    TRY(output_open(&o, path));
    ro_status status = RO_OK;
    if (text_separator(path))
        print_array(o.file, text_separator(path), a, request);
    else if (path_ends_with(path, ".npy"))
        write_npy(o.file, a, request && request->single_precision);
    else
        status = blame(path, write_matlab(o.file, name, a));
    return output_close(&o, status);
}

ro_status array_write(const char *path, const char *name, size_t rank, const size_t *shape,
                      const double *values)
{
    array a = {.rank = rank, .values = (double *)values};
    memcpy(a.shape, shape, rank * sizeof *shape);
    return array_save(path, name, &a, NULL);
}

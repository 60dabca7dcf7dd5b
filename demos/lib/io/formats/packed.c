/* Binary elements of any type and order, as doubles. */
#include "cli/memory.h"
#include "io/formats/formats.h"

#include <math.h>
#include <stdlib.h>

enum { CHUNK = 4096, MOST_COLUMNS = 16 };

double half_to_double(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    if (exponent == 31)
        return fraction ? NAN : INFINITY;
    const double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double truth(uint8_t byte)
{
    return byte != 0;
}

#define CONVERTER(name, type, convert)                                                             \
    static void name(const void *elements, size_t count, double *out)                              \
    {                                                                                              \
        for (size_t i = 0; i < count; i++)                                                         \
            out[i] = (double)convert(((const type *)elements)[i]);                                 \
    }
CONVERTER(from_bool, uint8_t, truth)
CONVERTER(from_int8, int8_t, )
CONVERTER(from_int16, int16_t, )
CONVERTER(from_int32, int32_t, )
CONVERTER(from_int64, int64_t, )
CONVERTER(from_uint8, uint8_t, )
CONVERTER(from_uint16, uint16_t, )
CONVERTER(from_uint32, uint32_t, )
CONVERTER(from_uint64, uint64_t, )
CONVERTER(from_half, uint16_t, half_to_double)
CONVERTER(from_float, float, )
CONVERTER(from_double, double, )
CONVERTER(from_long_double, long double, )

typedef void (*converter)(const void *elements, size_t count, double *out);

static converter find_converter(element_type type)
{
    static const struct {
        char kind;
        size_t size;
        converter convert;
    } known[] = {{'b', 1, from_bool},
                 {'i', 1, from_int8},
                 {'i', 2, from_int16},
                 {'i', 4, from_int32},
                 {'i', 8, from_int64},
                 {'u', 1, from_uint8},
                 {'u', 2, from_uint16},
                 {'u', 4, from_uint32},
                 {'u', 8, from_uint64},
                 {'f', 2, from_half},
                 {'f', 4, from_float},
                 {'f', 8, from_double},
                 {'f', sizeof(long double), from_long_double}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].kind == type.kind && known[i].size == type.size)
            return known[i].convert;
    return NULL;
}

bool element_type_is_known(element_type type)
{
    return find_converter(type) != NULL;
}

void elements_to_doubles(element_type type, const void *elements, size_t count, double *out)
{
    const converter convert = find_converter(type);
    if (convert)
        convert(elements, count, out);
}

size_t row_major_position(size_t rank, const size_t *shape, size_t position)
{
    size_t result = 0;
    for (size_t axis = 0; axis < rank; axis++) {
        result = result * shape[axis] + position % shape[axis];
        position /= shape[axis];
    }
    return result;
}

static void swap_bytes(unsigned char *element, size_t size, size_t count)
{
    for (; count--; element += size)
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            const unsigned char byte = element[low];
            element[low] = element[high];
            element[high] = byte;
        }
}

static ro_status read_elements(source *s, element_type type, size_t count, double *out)
{
    if (type.kind == 'f' && type.size == sizeof *out && !type.swapped)
        return source_read(s, out, count * sizeof *out);
    long double chunk[CHUNK];
    for (size_t done = 0; done < count; done += CHUNK) {
        const size_t part = size_min(count - done, CHUNK);
        TRY(source_read(s, chunk, part * type.size));
        if (type.swapped)
            swap_bytes((unsigned char *)chunk, type.size, part);
        elements_to_doubles(type, chunk, part, out + done);
    }
    return RO_OK;
}

/* Passes a run of a->total groups of `size` elements, and keeps those of the shard. */
static ro_status read_run(source *s, const array *a, size_t size, double *out)
{
    const size_t bytes = size * a->stored.size;
    TRY(source_read(s, NULL, a->first * bytes));
    TRY(read_elements(s, a->stored, a->shape[0] * size, out));
    return source_read(s, NULL, (a->total - a->first - a->shape[0]) * bytes);
}

/* Several columns go to their rows together, so that a cache line is visited once. */
static ro_status read_columns(source *s, size_t together, double *block, array *a)
{
    const size_t parts = a->is_complex ? 2 : 1;
    const size_t rows = a->shape[0], columns = array_sample_size(a) / parts;
    for (size_t first = 0; first < columns; first += together) {
        const size_t count = size_min(columns - first, together);
        size_t places[MOST_COLUMNS];
        for (size_t j = 0; j < count; j++) {
            TRY(read_run(s, a, parts, block + j * rows * parts));
            places[j] = row_major_position(a->rank - 1, a->shape + 1, first + j);
        }
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < count; j++)
                for (size_t p = 0; p < parts; p++)
                    a->values[(i * columns + places[j]) * parts + p] =
                        block[(j * rows + i) * parts + p];
    }
    return RO_OK;
}

static ro_status read_column_major(source *s, array *a)
{
    const size_t tenth = array_sample_size(a) / 10;
    const size_t together = tenth < MOST_COLUMNS ? tenth + 1 : MOST_COLUMNS;
    double *block = NULL;
    TRY(resize_numbers(&block, 2 * together * a->shape[0]));
    const ro_status status = read_columns(s, together, block, a);
    free(block);
    return status;
}

ro_status read_packed(source *s, bool column_major, const read_request *request, array *a)
{
    char shape[SHAPE_TEXT_SIZE];
    const size_t bytes = size_product(array_size(a), a->stored.size);
    if (bytes == 0)
        return FAIL(RO_IO_ERROR, "the array is empty: its shape is %s", array_shape_text(a, shape));
    if (bytes == SIZE_MAX)
        return FAIL(RO_IO_ERROR, "the header claims %s numbers, a size that overflows",
                    array_shape_text(a, shape));
    if (s->size != SIZE_MAX && bytes > s->size - s->position)
        return FAIL(
            RO_IO_ERROR,
            "the file is cut off: its header claims %s numbers in %zu bytes, and %zu follow",
            array_shape_text(a, shape), bytes, s->size - s->position);
    array_choose_shard(a, request);
    TRY(array_allocate(a));
    TRY(column_major && array_sample_size(a) > 1 ? read_column_major(s, a)
                                                 : read_run(s, a, array_sample_size(a), a->values));
    span rest;
    TRY(source_peek(s, 1, &rest));
    if (rest.size)
        return FAIL(RO_IO_ERROR, "more data follow the %s numbers that the header claims",
                    array_shape_text(a, shape));
    return RO_OK;
}

/* IDX, the format of MNIST: two zero bytes, a type, a rank, then big-endian sizes and elements. */
#include "io/formats/formats.h"

#include <arpa/inet.h>

ro_status read_idx(source *s, const read_request *request, array *a)
{
    static const element_type types[UINT8_MAX + 1] = {
        [0x08] = {.kind = 'u', .size = 1}, [0x09] = {.kind = 'i', .size = 1},
        [0x0B] = {.kind = 'i', .size = 2}, [0x0C] = {.kind = 'i', .size = 4},
        [0x0D] = {.kind = 'f', .size = 4}, [0x0E] = {.kind = 'f', .size = 8}};
    uint8_t start[4];
    TRY(source_read(s, start, sizeof start));
    if (!types[start[2]].size || start[3] < 1 || start[3] > MAX_RANK)
        return FAIL(RO_IO_ERROR, "this is binary data of no known format");
    a->stored = types[start[2]];
    a->stored.swapped = !BIG_ENDIAN_MACHINE && a->stored.size > 1;
    a->rank = start[3];
    for (size_t axis = 0; axis < a->rank; axis++) {
        uint32_t size;
        TRY(source_read(s, &size, sizeof size));
        a->shape[axis] = ntohl(size);
    }
    return read_packed(s, false, request, a);
}

/* NumPy's .npy, versions 1 to 3: a header that is a Python dict, then the elements. */
#include "cli/memory.h"
#include "io/formats/formats.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_HEADER = 1 << 16 };

/* The text of the value for `key`; empty if there is none. */
static const char *find_value(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

/* "<f8" */
static ro_status parse_type(const char *text, const read_request *request, array *a)
{
    element_type *type = &a->stored;
    if (*text == '[')
        return FAIL(RO_IO_ERROR, "the array has named fields: save it as plain numbers");
    const char *code = text + strspn(text, "<>|=");
    if (*code == 'O')
        return FAIL(RO_IO_ERROR, "the array holds Python objects: save it with astype(%s)",
                    request->labels ? "str" : "float");
    a->is_complex = *code == 'c';
    type->kind = (char)(a->is_complex ? 'f' : *code);
    type->size = *code ? strtoul(code + 1, NULL, 10) / (a->is_complex ? 2 : 1) : 0;
    type->swapped = *text == (BIG_ENDIAN_MACHINE ? '<' : '>');
    if (holds_text(a) ? !request->labels : !element_type_is_known(*type))
        return FAIL(RO_IO_ERROR, "the array's type, '%.*s', is not a kind of number",
                    (int)strspn(text, "<>|=abfimuMSUV0123456789"), text);
    return RO_OK;
}

/* "(3, 4)", "(3,)", "()", or Python 2's "(3L, 4L)" */
static ro_status parse_shape(const char *text, array *a)
{
    const bool opened = *text == '(';
    for (text += strspn(text, "( "); isdigit((unsigned char)*text); text += strspn(text, "L, ")) {
        if (a->rank == MAX_RANK)
            return FAIL(RO_IO_ERROR, "the array has more than %d axes", MAX_RANK);
        char *end;
        a->shape[a->rank++] = strtoul(text, &end, 10);
        text = end;
    }
    if (!opened || *text != ')')
        return FAIL(RO_IO_ERROR, "the .npy header has no valid shape");
    if (a->rank == 0)
        a->shape[a->rank++] = 1;
    return RO_OK;
}

static ro_status read_header(source *s, char header[LONGEST_HEADER])
{
    unsigned char start[8], digits[4] = {0};
    TRY(source_read(s, start, sizeof start));
    const int version = start[6];
    if (version < 1 || version > 3)
        return FAIL(RO_IO_ERROR, ".npy version %d is not known", version);
    TRY(source_read(s, digits, version == 1 ? 2 : 4));
    size_t length = 0;
    for (size_t i = sizeof digits; i--;)
        length = length << 8 | digits[i];
    if (length >= LONGEST_HEADER)
        return FAIL(RO_IO_ERROR, "the .npy header claims to be %zu bytes long", length);
    header[length] = '\0';
    return source_read(s, header, length);
}

ro_status read_npy_header(source *s, const read_request *request, array *a, bool *column_major)
{
    char header[LONGEST_HEADER];
    TRY(read_header(s, header));
    TRY(parse_type(find_value(header, "descr"), request, a));
    TRY(parse_shape(find_value(header, "shape"), a));
    const char *order = find_value(header, "fortran_order");
    *column_major = strncmp(order, "True", 4) == 0;
    if (!*column_major && strncmp(order, "False", 5) != 0)
        return FAIL(RO_IO_ERROR, "the .npy header has no valid fortran_order");
    return RO_OK;
}

static ro_status read_texts(source *s, const array *a, text_list *texts)
{
    const bool big_endian = a->stored.swapped != BIG_ENDIAN_MACHINE, wide = a->stored.kind == 'U';
    const size_t size = size_product(a->stored.size, wide ? 4 : 1);
    if (size == 0 || size > LONGEST_TEXT)
        return FAIL(RO_IO_ERROR, "a label must have 1 to %d bytes", LONGEST_TEXT);
    for (size_t i = 0; i < array_size(a); i++) {
        char bytes[LONGEST_TEXT];
        TRY(source_read(s, bytes, size));
        TRY(text_list_decode(texts,
                             !wide        ? "UTF-8"
                             : big_endian ? "UTF-32BE"
                                          : "UTF-32LE",
                             bytes, size));
    }
    return RO_OK;
}

ro_status read_npy(source *s, const read_request *request, array *a)
{
    bool column_major;
    TRY(read_npy_header(s, request, a, &column_major));
    return holds_text(a) ? read_texts(s, a, &request->annotations->labels)
                         : read_packed(s, column_major, request, a);
}

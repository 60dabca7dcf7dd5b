#include "nn/tensors.h"

#include "io/output.h"

#include <cJSON.h>
#include <inttypes.h>
#include <string.h>

/* Wide types come first in the file, so that every tensor is aligned. */
static const tensor_type file_order[] = {TENSOR_F64, TENSOR_U64,  TENSOR_F32,
                                         TENSOR_F16, TENSOR_BF16, TENSOR_U8};
enum { TYPES = sizeof file_order / sizeof *file_order };

static bool add_sizes(cJSON *entry, const char *key, dimensions sizes)
{
    cJSON *array = cJSON_AddArrayToObject(entry, key);
    bool added = array != NULL;
    for (size_t i = 0; added && i < sizes.rank; i++)
        added = cJSON_AddItemToArray(array, cJSON_CreateNumber((double)sizes.sizes[i]));
    return added;
}

static bool add_entry(cJSON *header, const tensor *item, size_t *offset)
{
    cJSON *entry = cJSON_AddObjectToObject(header, item->name);
    *offset += item->bytes;
    return cJSON_AddStringToObject(entry, "dtype", tensor_types[item->type].name) &&
           add_sizes(entry, "shape", item->shape) &&
           add_sizes(entry, "data_offsets", DIMENSIONS(*offset - item->bytes, *offset));
}

static char *header_text(const tensors *t)
{
    cJSON *header = cJSON_CreateObject();
    bool whole =
        !t->metadata || cJSON_AddItemReferenceToObject(header, "__metadata__", t->metadata);
    size_t offset = 0;
    for (size_t k = 0; k < TYPES; k++)
        for (size_t i = 0; whole && i < t->count; i++)
            if (t->items[i].type == file_order[k])
                whole = add_entry(header, &t->items[i], &offset);
    char *text = whole ? cJSON_PrintUnformatted(header) : NULL;
    cJSON_Delete(header);
    return text;
}

static ro_status write_all(const tensors *t, FILE *file)
{
    char *text = header_text(t);
    if (!text)
        return FAIL_MEMORY();
    const uint64_t length = (strlen(text) + 7) / 8 * 8;
    fwrite(&length, sizeof length, 1, file);
    fprintf(file, "%-*s", (int)length, text);
    cJSON_free(text);
    for (size_t k = 0; k < TYPES; k++)
        for (size_t i = 0; i < t->count; i++)
            if (t->items[i].type == file_order[k])
                fwrite(t->items[i].data, 1, t->items[i].bytes, file);
    return RO_OK;
}

ro_status tensors_write(const tensors *t, const char *path)
{
    output out;
    TRY(output_open(&out, path));
    return output_close(&out, write_all(t, out.file));
}

ro_status tensors_write_own(tensors *t, const char *path, const char *format, unsigned version)
{
    char text[24];
    TRY(tensors_set_text(t, "format", format));
    sprintf(text, "%u", version);
    TRY(tensors_set_text(t, "version", text));
    sprintf(text, "%016" PRIx64, tensors_checksum(t));
    TRY(tensors_set_text(t, "checksum", text));
    return tensors_write(t, path);
}

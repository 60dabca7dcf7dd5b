#include "nn/tensors.h"

#include "cli/memory.h"
#include "io/array.h"

#include <cJSON.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <xxhash.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tensors are kept in the byte order of their files, which is little-endian"
#endif

const tensor_type_info tensor_types[TENSOR_OTHER] = {
    [TENSOR_F32] = {"F32", 4},   [TENSOR_F64] = {"F64", 8}, [TENSOR_F16] = {"F16", 2},
    [TENSOR_BF16] = {"BF16", 2}, [TENSOR_U64] = {"U64", 8}, [TENSOR_U8] = {"U8", 1}};

size_t dimensions_count(dimensions shape)
{
    size_t count = 1;
    for (size_t i = 0; i < shape.rank; i++)
        count = size_product(count, shape.sizes[i]);
    return count;
}

void tensors_free(tensors *t)
{
    for (size_t i = 0; i < t->count; i++) {
        free(t->items[i].name);
        free(t->items[i].owned);
    }
    free(t->items);
    cJSON_Delete(t->metadata);
    if (t->mapping)
        munmap(t->mapping, t->mapped_bytes);
    *t = (tensors){0};
}

const tensor *tensors_find(const tensors *t, const char *name)
{
    for (size_t i = 0; i < t->count; i++)
        if (strcmp(t->items[i].name, name) == 0)
            return &t->items[i];
    return NULL;
}

const char *tensors_text(const tensors *t, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(t->metadata, key));
}

static uint64_t named_hash(const char *name, const void *data, size_t bytes)
{
    return XXH3_64bits_withSeed(data, bytes, XXH3_64bits(name, strlen(name)));
}

uint64_t tensors_checksum(const tensors *t)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < t->count; i++)
        sum += named_hash(t->items[i].name, t->items[i].data, t->items[i].bytes);
    for (const cJSON *text = t->metadata ? t->metadata->child : NULL; text; text = text->next)
        if (text->string && text->valuestring && strcmp(text->string, "checksum") != 0)
            sum += named_hash(text->string, text->valuestring, strlen(text->valuestring));
    return sum;
}

static ro_status require(const tensors *t, const char *name, const tensor **found)
{
    *found = tensors_find(t, name);
    return *found ? RO_OK : FAIL(RO_BAD_ARGUMENT, "the tensor %s is missing", name);
}

ro_status tensors_shape(const tensors *t, const char *name, size_t rank, dimensions *shape)
{
    const tensor *found;
    TRY(require(t, name, &found));
    *shape = found->shape;
    if (shape->rank != rank)
        return FAIL(RO_BAD_ARGUMENT, "the tensor %s has %zu axes, not %zu", name, shape->rank,
                    rank);
    if (found->type == TENSOR_OTHER)
        return FAIL(RO_BAD_ARGUMENT, "the tensor %s has a type that is not supported", name);
    return found->bytes ? RO_OK : FAIL(RO_BAD_ARGUMENT, "the tensor %s is empty", name);
}

static const char *shape_text(dimensions shape, char text[SHAPE_TEXT_SIZE])
{
    char *end = text;
    *end = '\0';
    for (size_t i = 0; i < shape.rank; i++)
        end += sprintf(end, i ? " x %zu" : "%zu", shape.sizes[i]);
    return text;
}

static float real_entry(const tensor *item, size_t index)
{
    union {
        uint16_t half;
        uint32_t word;
        float single;
        double wide;
    } entry;
    const size_t size = tensor_types[item->type].size;
    memcpy(&entry, (const char *)item->data + index * size, size);
    if (item->type == TENSOR_BF16) {
        entry.word = (uint32_t)entry.half << 16;
        return entry.single;
    }
    return (float)(item->type == TENSOR_F16 ? half_to_double(entry.half) : entry.wide);
}

ro_status tensors_get(const tensors *t, const char *name, tensor_type type, dimensions shape,
                      void *out)
{
    const tensor *found;
    TRY(require(t, name, &found));
    char has[SHAPE_TEXT_SIZE], wanted[SHAPE_TEXT_SIZE];
    if (strcmp(shape_text(found->shape, has), shape_text(shape, wanted)) != 0)
        return FAIL(RO_BAD_ARGUMENT, "the tensor %s is %s, not %s", name, has, wanted);
    const size_t count = dimensions_count(shape);
    float *reals = out;
    if (found->type == type)
        memcpy(out, found->data, found->bytes);
    else if (type == TENSOR_F32 && found->type <= TENSOR_BF16)
        for (size_t i = 0; i < count; i++)
            reals[i] = real_entry(found, i);
    else
        return FAIL(RO_BAD_ARGUMENT, "the tensor %s is not of type %s", name,
                    tensor_types[type].name);
    for (size_t i = 0; type == TENSOR_F32 && i < count; i++)
        if (!isfinite(reals[i]))
            return FAIL(RO_BAD_ARGUMENT, "the tensor %s has an entry that is not finite", name);
    return RO_OK;
}

ro_status tensors_view(tensors *t, const char *name, tensor_type type, dimensions shape,
                       const void *data)
{
    TRY(resize_block((void **)&t->items, t->count + 1, sizeof(tensor)));
    const size_t size = type == TENSOR_OTHER ? 0 : tensor_types[type].size;
    tensor *added = &t->items[t->count++];
    *added = (tensor){strdup(name), type, shape, size_product(dimensions_count(shape), size),
                      data,         NULL};
    return added->name ? RO_OK : FAIL_MEMORY();
}

ro_status tensors_reserve(tensors *t, const char *name, tensor_type type, dimensions shape,
                          void **data)
{
    TRY(tensors_view(t, name, type, shape, NULL));
    tensor *added = &t->items[t->count - 1];
    TRY(resize_block(&added->owned, added->bytes, 1));
    added->data = *data = added->owned;
    return RO_OK;
}

ro_status tensors_get_count(const tensors *t, const char *name, size_t *count)
{
    uint64_t value;
    TRY(tensors_get(t, name, TENSOR_U64, (dimensions){0}, &value));
    *count = (size_t)value;
    return RO_OK;
}

ro_status tensors_set_count(tensors *t, const char *name, size_t count)
{
    void *value;
    TRY(tensors_reserve(t, name, TENSOR_U64, (dimensions){0}, &value));
    *(uint64_t *)value = count;
    return RO_OK;
}

ro_status tensors_set_text(tensors *t, const char *key, const char *text)
{
    if (!t->metadata)
        t->metadata = cJSON_CreateObject();
    return cJSON_AddStringToObject(t->metadata, key, text) ? RO_OK : FAIL_MEMORY();
}

ro_status tensors_get_strings(const tensors *t, const char *name, text_list *list)
{
    const tensor *found;
    TRY(require(t, name, &found));
    const char *text = found->data, *end = text + found->bytes;
    if (found->type != TENSOR_U8 || (text < end && end[-1] != '\0'))
        return FAIL(RO_BAD_ARGUMENT, "the tensor %s is not a list of names", name);
    for (; text < end; text += strlen(text) + 1)
        TRY(text_list_add(list, text));
    return RO_OK;
}

ro_status tensors_copy_strings(tensors *t, const char *name, const text_list *list)
{
    size_t bytes = 0;
    for (size_t i = 0; i < list->count; i++)
        bytes += strlen(list->items[i]) + 1;
    void *end;
    TRY(tensors_reserve(t, name, TENSOR_U8, DIMENSIONS(bytes), &end));
    for (size_t i = 0; i < list->count; i++)
        end = stpcpy(end, list->items[i]) + 1;
    return RO_OK;
}

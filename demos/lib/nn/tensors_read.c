#include "nn/tensors.h"

#include <cJSON.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_HEADER_BYTES = 16 << 20, MAX_TENSORS = 1 << 16 };

/* An array of at most `most` whole numbers. */
static bool read_sizes(const cJSON *entry, const char *key, size_t most, dimensions *out)
{
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(entry, key);
    *out = (dimensions){0};
    if (!cJSON_IsArray(array))
        return false;
    for (const cJSON *item = array->child; item; item = item->next) {
        const double value = cJSON_GetNumberValue(item);
        if (out->rank == most || !(value >= 0 && value < 0x1p53 && value == floor(value)))
            return false;
        out->sizes[out->rank++] = (size_t)value;
    }
    return true;
}

static ro_status read_entry(tensors *t, const cJSON *entry, const char *data, size_t size)
{
    const char *dtype = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "dtype"));
    dimensions shape, span;
    if (!dtype || !read_sizes(entry, "shape", TENSOR_MAX_RANK, &shape) ||
        !read_sizes(entry, "data_offsets", 2, &span) || span.rank != 2 ||
        span.sizes[0] > span.sizes[1])
        return FAIL(RO_BAD_ARGUMENT, "damaged: the header's entry for %s is wrong", entry->string);
    if (span.sizes[1] > size)
        return FAIL(RO_BAD_ARGUMENT, "cut off: the tensor %s ends %zu bytes past the file's end",
                    entry->string, span.sizes[1] - size);
    tensor_type type = TENSOR_F32;
    while (type < TENSOR_OTHER && strcmp(dtype, tensor_types[type].name) != 0)
        type++;
    TRY(tensors_view(t, entry->string, type, shape, data + span.sizes[0]));
    if (type != TENSOR_OTHER && t->items[t->count - 1].bytes != span.sizes[1] - span.sizes[0])
        return FAIL(RO_BAD_ARGUMENT, "damaged: the shape of %s does not fit its data",
                    entry->string);
    return RO_OK;
}

static ro_status read_entries(tensors *t, cJSON *header, const char *data, size_t size)
{
    if (!cJSON_IsObject(header))
        return FAIL(RO_BAD_ARGUMENT, "damaged: the header is not JSON");
    t->metadata = cJSON_DetachItemFromObjectCaseSensitive(header, "__metadata__");
    if (cJSON_GetArraySize(header) > MAX_TENSORS)
        return FAIL(RO_BAD_ARGUMENT, "more than %d tensors", MAX_TENSORS);
    for (const cJSON *entry = header->child; entry; entry = entry->next)
        TRY(read_entry(t, entry, data, size));
    return RO_OK;
}

/* What people often have in hand when they think that they have weights. */
static const char *likely_kind(const char *bytes, size_t size)
{
    if (size >= 4 && (memcmp(bytes, "PK\3\4", 4) == 0 || memcmp(bytes, "\x80\2", 2) == 0))
        return ", but a zip or a pickle, as PyTorch's .pth and .bin are";
    if (size >= 12 && memcmp(bytes, "version http", 12) == 0)
        return ", but a Git LFS pointer to one";
    return "";
}

ro_status tensors_parse(tensors *t, const void *bytes, size_t size)
{
    uint64_t length = 0;
    const char *start = bytes;
    if (size > sizeof length)
        memcpy(&length, bytes, sizeof length);
    if (length == 0 || length > MAX_HEADER_BYTES || start[sizeof length] != '{')
        return FAIL(RO_BAD_ARGUMENT, "not a safetensors file%s", likely_kind(start, size));
    start += sizeof length;
    size -= sizeof length;
    if (length > size)
        return FAIL(RO_BAD_ARGUMENT, "cut off within its header");
    /* With a final zero, since some releases of cJSON read one byte past a given length. */
    char *text = strndup(start, length);
    if (!text)
        return FAIL_MEMORY();
    cJSON *header = cJSON_Parse(text);
    const ro_status status = read_entries(t, header, start + length, size - length);
    cJSON_Delete(header);
    free(text);
    return status;
}

static ro_status map_file(tensors *t, int descriptor)
{
    struct stat about;
    if (fstat(descriptor, &about) != 0)
        return FAIL(RO_IO_ERROR, "%s", system_error());
    if (!S_ISREG(about.st_mode))
        return FAIL(RO_IO_ERROR, "not a regular file");
    if (about.st_size == 0)
        return FAIL(RO_BAD_ARGUMENT, "the file is empty");
    void *mapping = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping == MAP_FAILED)
        return FAIL(RO_IO_ERROR, "%s", system_error());
    t->mapping = mapping;
    t->mapped_bytes = (size_t)about.st_size;
    return RO_OK;
}

ro_status tensors_read(tensors *t, const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(RO_IO_ERROR, "%s", system_error());
    const ro_status status = map_file(t, descriptor);
    close(descriptor);
    return status == RO_OK ? tensors_parse(t, t->mapping, t->mapped_bytes) : status;
}

ro_status tensors_verify(const tensors *t)
{
    const char *format = tensors_text(t, "format"), *checksum = tensors_text(t, "checksum");
    if (is_own_format(format) && checksum && strtoull(checksum, NULL, 16) != tensors_checksum(t))
        return FAIL(RO_BAD_ARGUMENT, "damaged: the checksum is wrong");
    return RO_OK;
}

bool is_own_format(const char *format)
{
    return format && strncmp(format, "riemopt-", 8) == 0;
}

ro_status tensors_read_own(tensors *t, const char *path, const char *format, unsigned newest)
{
    TRY(tensors_read(t, path));
    const char *found = tensors_text(t, "format"), *version = tensors_text(t, "version");
    if (!is_own_format(found) || !version)
        return FAIL(RO_BAD_ARGUMENT, "not a %s, but other weights", format);
    if (strcmp(found, format) != 0)
        return FAIL(RO_BAD_ARGUMENT, "not a %s, but a %s", format, found);
    const unsigned long number = strtoul(version, NULL, 10);
    if (number < 1 || number > newest)
        return FAIL(RO_UNSUPPORTED, "a %s of version %s, and this release reads up to version %u",
                    format, version, newest);
    return tensors_verify(t);
}

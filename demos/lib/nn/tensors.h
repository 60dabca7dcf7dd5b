/* Files of named tensors in the safetensors format: eight bytes of length, a JSON header, and the
 * little-endian data. Backbones come in it, and models, checkpoints and indexes are kept in it. */
#ifndef DEMOS_NN_TENSORS_H
#define DEMOS_NN_TENSORS_H

#include "io/array.h"
#include "io/paths.h"

enum { TENSOR_MAX_RANK = MAX_RANK, TENSOR_NAME_SIZE = 128 };

typedef enum {
    TENSOR_F32,
    TENSOR_F64,
    TENSOR_F16,
    TENSOR_BF16,
    TENSOR_U64,
    TENSOR_U8,
    TENSOR_OTHER /* listed, but never read */
} tensor_type;

typedef struct {
    size_t rank, sizes[TENSOR_MAX_RANK];
} dimensions;

#define DIMENSIONS(...)                                                                            \
    ((dimensions){sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t), {__VA_ARGS__}})

/* The number of entries, or SIZE_MAX if that overflows. */
size_t dimensions_count(dimensions shape);

typedef struct {
    char *name;
    tensor_type type;
    dimensions shape;
    size_t bytes;
    const void *data; /* not aligned */
    void *owned;      /* `data`, if it is freed with the tensor */
} tensor;

/* Start from {0}, and end with tensors_free whatever happens. */
typedef struct {
    size_t count;
    tensor *items;
    struct cJSON *metadata;
    void *mapping;
    size_t mapped_bytes;
} tensors;

void tensors_free(tensors *t);

/* Messages do not name the file. The parsed tensors point into `bytes`. */
ro_status tensors_read(tensors *t, const char *path);
ro_status tensors_parse(tensors *t, const void *bytes, size_t size);

/* Reads one of our own files, and checks its format, its checksum, and that its version is at
 * most `newest`. */
ro_status tensors_read_own(tensors *t, const char *path, const char *format, unsigned newest);
ro_status tensors_verify(const tensors *t);
bool is_own_format(const char *format);
ro_status tensors_write(const tensors *t, const char *path);
ro_status tensors_write_own(tensors *t, const char *path, const char *format, unsigned version);

/* Each gives NULL for what is not there. */
const tensor *tensors_find(const tensors *t, const char *name);
const char *tensors_text(const tensors *t, const char *key);

/* The shape of a tensor that must exist, have this rank, and not be empty. */
ro_status tensors_shape(const tensors *t, const char *name, size_t rank, dimensions *shape);

/* Copies a tensor that must have this shape and type. Any real type serves for TENSOR_F32, whose
 * entries must be finite. */
ro_status tensors_get(const tensors *t, const char *name, tensor_type type, dimensions shape,
                      void *out);

/* Adds a tensor: a view of `data`, which must outlive `t`, or room that the caller fills. */
ro_status tensors_view(tensors *t, const char *name, tensor_type type, dimensions shape,
                       const void *data);
ro_status tensors_reserve(tensors *t, const char *name, tensor_type type, dimensions shape,
                          void **data);
ro_status tensors_set_text(tensors *t, const char *key, const char *text);

/* A whole number, as a tensor without axes. */
ro_status tensors_get_count(const tensors *t, const char *name, size_t *count);
ro_status tensors_set_count(tensors *t, const char *name, size_t count);

/* A list of strings as one tensor of bytes, each ended by a zero: file names need not be UTF-8. */
ro_status tensors_get_strings(const tensors *t, const char *name, text_list *list);
ro_status tensors_copy_strings(tensors *t, const char *name, const text_list *list);

/* For the reader and the writer. */
typedef struct {
    const char *name;
    size_t size;
} tensor_type_info;
extern const tensor_type_info tensor_types[TENSOR_OTHER];

/* The sum of the XXH3 of each tensor's data and of each text but the checksum, seeded with the
 * XXH3 of its name. */
uint64_t tensors_checksum(const tensors *t);

#endif

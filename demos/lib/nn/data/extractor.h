/* From image files to a backbone's feature maps. */
#ifndef DEMOS_NN_DATA_EXTRACTOR_H
#define DEMOS_NN_DATA_EXTRACTOR_H

#include "io/image.h"
#include "nn/backbone/backbone.h"
#include "nn/data/cache.h"

enum { MIN_IMAGE_SIZE = 8, MAX_IMAGE_SIZE = 2048 };

/* Start from {0}, and end with extractor_free whatever happens. */
typedef struct {
    graph net;
    image_size size; /* that images are stretched to */
    backbone *backbone;
    map_shape shape;
    uint64_t fingerprint; /* of the weights and the size */
    char cache[PATH_MAX]; /* its folder, or empty */
    bool own_cache;
} extractor;

/* From the user's weights, up to a stage as graph_load takes it; or from a model or an index, which
 * also holds the size. */
ro_status extractor_open(extractor *e, const char *weights, image_size size, size_t stage);
ro_status extractor_create(extractor *e, const tensors *file, image_size size, size_t stage);
ro_status extractor_load(extractor *e, const tensors *file);
ro_status extractor_view(const extractor *e, tensors *file);
bool holds_extractor(const tensors *file);

/* Runs the weights of `source`, which must outlive it, at another size. It has no cache. */
ro_status extractor_share(extractor *e, extractor *source, image_size size);

/* The image size of the extractor that a file holds. */
ro_status extractor_size(const tensors *file, image_size *size);
void extractor_free(extractor *e);

/* Keeps maps in `folder`. If that is NULL, they go beside `output`, which may be NULL too, until
 * extractor_done says that the output is safe. */
ro_status extractor_use_cache(extractor *e, const char *folder, const char *output);
void extractor_done(const extractor *e);

/* Starts fine-tuning, after which no maps are cached. There is a lane for each thread, and at least
 * `lanes`. */
ro_status extractor_start_training(extractor *e, size_t lanes);

/* The functions below are for tasks of parallel_for. `maps` may be NULL where it is not cached. */
ro_status extractor_run(const extractor *e, size_t lane, const image *picture, float *maps);

typedef struct {
    const char *path;
    uint64_t key; /* 0 until it is known */
    image_size size;
    bool broken; /* the last failure was the file's own */
} image_file;

ro_status extractor_read(const extractor *e, size_t lane, image_file *file, float *maps);

#endif

/* Samples with optional labels: image files, or the rows of an array. */
#ifndef DEMOS_NN_DATA_DATASET_H
#define DEMOS_NN_DATA_DATASET_H

#include "nn/data/extractor.h"

enum { SCAN_BATCH = 32 };

typedef struct {
    size_t row;      /* its place in `names` and in `values` */
    size_t label;    /* its place in `classes`, if there are any */
    image_file file; /* for an array, only the size is set: that of the maps */
} sample;

/* Start from {0}, and end with dataset_free whatever happens. */
typedef struct {
    size_t count;
    sample *samples;
    path_list names; /* paths, or the numbers of the rows */
    path_list classes;
    map_shape shape;
    float *values;           /* of an array */
    const extractor *source; /* of images */
    size_t broken;           /* the images that dataset_scan left out */
} dataset;

typedef enum {
    ARRAY_MAPS,     /* count x C x H x W, or count x C x N */
    ARRAY_MATRICES, /* count x n x n, symmetric */
    ARRAY_VECTORS   /* count x anything */
} array_kind;

/* The images under `folder`. If all lie in its subfolders, those are their classes. With
 * `classes_only`, the others are passed over with a note. */
ro_status dataset_from_folder(dataset *d, const char *folder, bool classes_only);
ro_status dataset_from_paths(dataset *d, size_t count, char *const *paths);
ro_status dataset_from_array(dataset *d, const char *path, const read_request *request,
                             array_kind kind);

/* `count` samples of zeros, for the caller to fill. */
ro_status dataset_create(dataset *d, size_t count, map_shape shape);
void dataset_free(dataset *d);

/* Images get their maps from `e`, which must outlive the data set. */
void dataset_attach(dataset *d, const extractor *e);

/* Replaces the classes by those of a file with one whole number a sample. */
ro_status dataset_read_labels(dataset *d, const char *path);

/* The place of `name` in `classes`, or their count. */
size_t find_class(const path_list *classes, const char *name);

size_t sample_floats(const dataset *d);
const char *sample_name(const dataset *d, size_t index);

/* Copies the values of the chosen samples to the rows of `out`. */
ro_status dataset_fetch(dataset *d, size_t count, const size_t *chosen, float *out);

/* Shows every sample to `visit`, which may be NULL, in runs of at most SCAN_BATCH, under a progress
 * bar. An image that cannot be read is named, and leaves the data set before its run is shown. */
typedef ro_status (*batch_fn)(void *context, size_t first, size_t count, const float *values);
ro_status dataset_scan(dataset *d, const char *label, batch_fn visit, void *context);

#endif

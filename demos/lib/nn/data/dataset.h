/* Samples with optional labels: image files, or the rows of an array. */
#ifndef DEMOS_NN_DATA_DATASET_H
#define DEMOS_NN_DATA_DATASET_H

#include "nn/data/extractor.h"

enum { SCAN_BATCH = 32 };

/* The name of the class of those samples that have none. */
#define NO_CLASS ""

typedef struct {
    size_t row;      /* its place in `names` and in `values` */
    size_t label;    /* its place in `classes`, if there are any */
    size_t camera;   /* 0 if no table gave one */
    image_file file; /* for an array, only the size is set: that of the maps */
} sample;

/* Start from {0}, and end with dataset_free whatever happens. */
typedef struct {
    size_t count;
    sample *samples;
    text_list names; /* paths, or the numbers of the rows */
    text_list classes;
    map_shape shape;
    float *values;           /* of an array */
    const extractor *source; /* of images */
    size_t broken;           /* the images that dataset_scan left out */
} dataset;

typedef enum {
    ARRAY_MAPS,     /* count x C x H x W, count x C x N, or count x C */
    ARRAY_MATRICES, /* count x n x n, symmetric */
    ARRAY_VECTORS   /* count x anything */
} array_kind;

/* The images under `folder`. Their classes are its subfolders or, in a flat folder of people, the
 * identities in their names. If only some have one, the others are of NO_CLASS. */
ro_status dataset_from_folder(dataset *d, const char *folder);
ro_status dataset_from_paths(dataset *d, size_t count, char *const *paths);
ro_status dataset_from_array(dataset *d, const char *path, const read_request *request,
                             array_kind kind);

/* `count` samples of zeros, for the caller to fill. */
ro_status dataset_create(dataset *d, size_t count, map_shape shape);
void dataset_free(dataset *d);

/* Images get their maps from `e`, which must outlive the data set. */
void dataset_attach(dataset *d, const extractor *e);

/* Replaces the classes by those of a file with a label for each sample. A table may also name the
 * images, in any order, and their cameras. `column` is the user's choice, or NULL. */
ro_status dataset_read_labels(dataset *d, const char *path, const char *column);

/* Recentres each group of matrices, given a file with the group of each. */
ro_status dataset_read_groups(dataset *d, const char *path, const char *column);

/* Takes out the samples of NO_CLASS, with a note. */
ro_status dataset_drop_unlabelled(dataset *d);

/* The place of `name` in `classes`, or their count. Failing that name, 7 is the same as 007. */
size_t find_class(const text_list *classes, const char *name);

/* Gives a sample the class of this name, which may be new. */
ro_status set_class(dataset *d, sample *s, const char *name);

/* A hash of the image's file, or of the array's row. */
ro_status sample_hash(const dataset *d, size_t index, uint64_t *hash);

size_t sample_floats(const dataset *d);
const char *sample_name(const dataset *d, size_t index);

/* Copies the values of the chosen samples to the rows of `out`. */
ro_status dataset_fetch(dataset *d, size_t count, const size_t *chosen, float *out);

/* Shows every sample to `visit`, which may be NULL, in runs of at most SCAN_BATCH, under a progress
 * bar. An image that cannot be read is named, and leaves the data set before its run is shown. */
typedef ro_status (*batch_fn)(void *context, size_t first, size_t count, const float *values);
ro_status dataset_scan(dataset *d, const char *label, batch_fn visit, void *context);

#endif

/* A collection of images as short vectors, and its file, whose format docs/spdnet-files.md gives.
 *
 * A region's descriptor is the PCA of its local features, then layers without weights, then the
 * PCA of their output, scaled to length 1. */
#ifndef DEMOS_RETRIEVAL_INDEX_H
#define DEMOS_RETRIEVAL_INDEX_H

#include "nn/data/inputs.h"
#include "nn/layers/chain.h"
#include "retrieval/ranking.h"
#include "retrieval/regions.h"

/* y = basis^T (x - centre); or y = x, if there is no basis. */
typedef struct {
    size_t from, to;
    parameter *basis, *centre;
} projection;

/* Start from {0}, and end with index_free whatever happens. */
typedef struct {
    extractor source; /* unused if the input is an array */
    projection local, global;
    chain layers;
    parameter *parameters;

    path_list names, classes;
    size_t *labels; /* NULL without classes */
    size_t *starts; /* image i has the regions starts[i] to starts[i + 1] - 1; the first is whole */
    box *boxes;
    float *descriptors;

    map_shape shape; /* of the maps that are being described */
    float *scratch;
} image_index;

void index_free(image_index *x);
size_t index_regions(const image_index *x);
gallery index_gallery(const image_index *x);

/* `to` is 0 for no projection. */
ro_status add_projection(image_index *x, projection *p, const char *name, size_t from, size_t to);

/* Readies the layers for maps of this shape, after the local projection is added. */
ro_status index_prepare(image_index *x, const char *layers, map_shape shape);

/* Describes regions of one image, from a task of parallel_for: fully, or without the last PCA. */
ro_status index_describe(const image_index *x, const float *maps, image_size size, size_t count,
                         const box *boxes, bool fully, float *descriptors);

/* Reads an index and, if any are given, the queries. */
ro_status index_open(image_index *x, const char *path, const inputs *in, bool need_labels,
                     dataset *queries);
ro_status index_write(const image_index *x, const char *path);

typedef struct {
    const char *layers, *proposals;
    size_t channels, dimensions, levels;
} index_recipe;

/* Fills all but `source` from a data set. */
ro_status index_build(image_index *x, dataset *d, const index_recipe *recipe);

#endif

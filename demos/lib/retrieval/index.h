/* A collection of images as short vectors, and its file, whose format docs/spdnet-files.md gives.
 *
 * A region's descriptor is the PCA of its local features, then layers without weights, then the
 * PCA of their output, scaled to length 1. The layers see it twice: cut from the whole image's
 * maps, and cropped from the image to fill the backbone's view. */
#ifndef DEMOS_RETRIEVAL_INDEX_H
#define DEMOS_RETRIEVAL_INDEX_H

#include "nn/data/inputs.h"
#include "nn/layers/chain.h"
#include "retrieval/ranking.h"
#include "retrieval/regions.h"

/* y = basis^T (x - centre) + offset, where the offset is optional; or y = x, with no basis. */
typedef struct {
    size_t from, to;
    parameter *basis, *centre, *offset;
} projection;

/* Start from {0}, and end with index_free whatever happens. */
typedef struct {
    extractor source; /* unused if the input is an array */
    projection local, global;
    chain layers;
    parameter *parameters;
    bool crops;        /* regions are cropped too, and not only cut */
    extractor cropped; /* for that, after index_start_cropping */

    text_list names, classes;
    size_t *labels;   /* NULL without classes */
    size_t *cameras;  /* as in a sample; NULL in an index of version 1 */
    uint64_t *hashes; /* of sample_hash; likewise */
    size_t *starts; /* image i has the regions starts[i] to starts[i + 1] - 1; the first is whole */
    box *boxes;
    float *descriptors;

    map_shape shape; /* of the maps that are being described */
    float *scratch;
} image_index;

void index_free(image_index *x);
size_t index_regions(const image_index *x);
bool index_has_parts(const image_index *x); /* regions besides the whole images */
gallery index_gallery(const image_index *x);

/* `to` is 0 for no projection. */
ro_status add_projection(image_index *x, projection *p, const char *name, size_t from, size_t to);
ro_status add_global_offset(image_index *x);

/* Readies the layers for maps of this shape, after the local projection is added. */
ro_status index_prepare(image_index *x, const char *layers, map_shape shape);

/* Call it before describing a part of an image, once the index lists its regions. */
ro_status index_start_cropping(image_index *x);

/* An image whose regions a task of parallel_for is describing. Start from the first two fields, and
 * end with image_free(&picture). */
typedef struct {
    const image_file *file;
    const float *maps; /* of the whole */
    image picture;     /* once a region has been cropped */
    bool projected;    /* the thread's scratch holds the projection of `maps` */
} scene;

/* The layers' output for a region. It lasts until the thread's next call. */
ro_status index_pool(const image_index *x, scene *s, box b, float **vector);

/* From that, which is overwritten, to the descriptor. */
ro_status index_reduce(const image_index *x, float *vector, float *descriptor);

/* Reads an index and, if any are given, the queries. */
ro_status index_open(image_index *x, const char *path, const inputs *in, bool need_labels,
                     dataset *queries);
ro_status index_write(const image_index *x, const char *path);

typedef struct {
    const char *layers, *proposals;
    const char *metric; /* a layer of riemopt-siamese, in place of the last PCA */
    size_t channels, dimensions, levels;
    bool cut_maps;
} index_recipe;

/* Fills all but `source` from a data set. */
ro_status index_build(image_index *x, dataset *d, const index_recipe *recipe);

#endif

/* Making an index: the PCA of local features, the PCA of an evenly spread sample of the regions'
 * vectors, and then the descriptors. No region is pooled twice. */
#include "cli/memory.h"
#include "cli/parallel.h"
#include "cli/progress.h"
#include "nn/data/whitening.h"
#include "retrieval/index.h"

#include <stdlib.h>
#include <string.h>

enum { DESCRIPTOR_SAMPLES = 10000 };

typedef struct {
    image_index *x;
    dataset *d;
    size_t proposal_count;
    proposal *proposals;

    size_t sampled; /* regions */
    double *samples;

    size_t first; /* of the run of images in `maps` */
    const float *maps;
} builder;

/* How many of the first `seen` regions are in the sample. */
static size_t taken_of(const builder *b, size_t seen)
{
    return seen * b->sampled / index_regions(b->x);
}

static ro_status list_regions(const builder *b, const index_recipe *recipe)
{
    image_index *x = b->x;
    const size_t images = b->d->count, grid = grid_count(recipe->levels);
    TRY(resize_block((void **)&x->starts, images + 1, sizeof(size_t)));
    TRY(resize_block((void **)&x->boxes, images * (1 + grid) + b->proposal_count, sizeof(box)));
    size_t count = 0, next = 0;
    for (size_t i = 0; i < images; i++) {
        const sample *s = &b->d->samples[i];
        x->starts[i] = count;
        x->boxes[count++] = whole_box(s->file.size);
        grid_boxes(recipe->levels, s->file.size, x->boxes + count);
        count += grid;
        for (; next < b->proposal_count && b->proposals[next].row <= s->row; next++) {
            if (b->proposals[next].row < s->row)
                continue;
            x->boxes[count] = b->proposals[next].box;
            if (clip_box(&x->boxes[count++], s->file.size) != RO_OK)
                return FAIL(RO_BAD_ARGUMENT, "%s: line %zu: %s", recipe->proposals,
                            b->proposals[next].line, ro_last_error());
        }
    }
    x->starts[images] = count;
    return RO_OK;
}

static ro_status list_images_and_labels(image_index *x, const dataset *d)
{
    for (size_t k = 0; k < d->classes.count; k++)
        TRY(text_list_add(&x->classes, d->classes.items[k]));
    if (d->classes.count)
        TRY(resize_block((void **)&x->labels, d->count, sizeof(size_t)));
    TRY(resize_block((void **)&x->cameras, d->count, sizeof(size_t)));
    TRY(resize_block((void **)&x->hashes, d->count, sizeof(uint64_t)));
    for (size_t i = 0; i < d->count; i++) {
        x->cameras[i] = d->samples[i].camera;
        TRY(sample_hash(d, i, &x->hashes[i]));
        TRY(text_list_add(&x->names, sample_name(d, i)));
        if (x->labels)
            x->labels[i] = d->samples[i].label;
    }
    return RO_OK;
}

static ro_status describe_region(const builder *b, scene *s, size_t region)
{
    const image_index *x = b->x;
    const size_t length = x->layers.out.columns, place = taken_of(b, region);
    double *kept = taken_of(b, region + 1) > place ? b->samples + place * length : NULL;
    float *vector = chain_outputs(&x->layers) + thread_number() * length;
    if (!x->descriptors) {
        TRY(kept ? index_pool(x, s, x->boxes[region], &vector) : RO_OK);
        for (size_t j = 0; kept && j < length; j++)
            kept[j] = vector[j];
        return RO_OK;
    }
    if (kept)
        round_to_floats(length, kept, vector);
    else
        TRY(index_pool(x, s, x->boxes[region], &vector));
    return index_reduce(x, vector, x->descriptors + region * x->global.to);
}

static ro_status describe_image(size_t k, void *context)
{
    const builder *b = context;
    const size_t index = b->first + k, *starts = b->x->starts;
    scene s = {.file = &b->d->samples[index].file, .maps = b->maps + k * sample_floats(b->d)};
    ro_status status = RO_OK;
    for (size_t region = starts[index]; status == RO_OK && region < starts[index + 1]; region++)
        status = describe_region(b, &s, region);
    image_free(&s.picture);
    return status;
}

/* Fills the index's descriptors or, before there is room for those, the sample. */
static ro_status describe_all(builder *b, const char *label)
{
    const size_t images = b->d->count;
    size_t chosen[SCAN_BATCH];
    float *maps;
    TRY(allocate_floats(&maps, SCAN_BATCH, sample_floats(b->d)));
    b->maps = maps;
    progress_begin(label);
    ro_status status = RO_OK;
    for (b->first = 0; status == RO_OK && b->first < images; b->first += SCAN_BATCH) {
        size_t count = 0;
        for (; count < SCAN_BATCH && b->first + count < images; count++)
            chosen[count] = b->first + count;
        status = dataset_fetch(b->d, count, chosen, maps);
        if (status == RO_OK)
            status = parallel_for(count, describe_image, b);
        progress_update((double)(b->first + count) / (double)images, "%zu of %zu", b->first + count,
                        images);
    }
    progress_erase();
    free(maps);
    return status;
}

/* n descriptors span n - 1 dimensions, and one or two leave nothing worth a PCA. */
static ro_status fit_global(builder *b, size_t dimensions)
{
    image_index *x = b->x;
    const size_t length = x->layers.out.columns;
    const size_t most = size_min(index_regions(x), DESCRIPTOR_SAMPLES);
    const size_t rank = most < 3 ? 0 : size_min(size_min(dimensions, length), most - 1);
    TRY(add_projection(x, &x->global, "global", length, rank));
    if (rank == 0)
        return RO_OK;
    b->sampled = most;
    TRY(resize_numbers(&b->samples, size_product(most, length)));
    TRY(describe_all(b, "sampling"));
    return principal_axes(most, length, b->samples, rank, x->global.basis->values,
                          x->global.centre->values);
}

/* The layer is a matrix A, and maps x to [x 1] A. */
static ro_status take_metric(image_index *x, const array *a)
{
    const size_t length = x->layers.out.columns;
    char shape[SHAPE_TEXT_SIZE];
    if (a->rank != 2 || a->shape[0] != length + 1)
        return FAIL(RO_BAD_ARGUMENT, "it is %s, but a layer for %zu features has %zu rows",
                    array_shape_text(a, shape), length, length + 1);
    TRY(add_projection(x, &x->global, "global", length, a->shape[1]));
    TRY(add_global_offset(x));
    round_to_floats(x->global.basis->count, a->values, x->global.basis->values);
    round_to_floats(a->shape[1], a->values + x->global.basis->count, x->global.offset->values);
    return RO_OK;
}

static ro_status read_metric(image_index *x, const char *path)
{
    array a;
    TRY(array_read(path, NULL, &a));
    const ro_status status = take_metric(x, &a);
    array_free(&a);
    return blame(path, status);
}

static ro_status build(builder *b, const index_recipe *recipe)
{
    image_index *x = b->x;
    dataset *d = b->d;
    const size_t channels = d->shape.channels;
    if (recipe->proposals)
        TRY(read_proposals(recipe->proposals, d, &b->proposal_count, &b->proposals));
    TRY(add_projection(x, &x->local, "local", channels, size_min(recipe->channels, channels)));
    TRY(index_prepare(x, recipe->layers, d->shape));
    if (recipe->metric)
        TRY(read_metric(x, recipe->metric));
    x->crops = d->source && !recipe->cut_maps;
    TRY(dataset_scan(d, "features", NULL, NULL));
    if (x->local.basis)
        TRY(local_axes(d, d->count, NULL, x->local.to, x->local.basis->values,
                       x->local.centre->values));
    TRY(list_images_and_labels(x, d));
    TRY(list_regions(b, recipe));
    if (x->crops && index_has_parts(x)) {
        note("%zu regions each go through the backbone; --cut-maps is quicker, but misses small "
             "objects",
             index_regions(x));
        TRY(index_start_cropping(x));
    }
    if (!recipe->metric)
        TRY(fit_global(b, recipe->dimensions));
    TRY(allocate_floats(&x->descriptors, index_regions(x), x->global.to));
    return describe_all(b, "describing");
}

ro_status index_build(image_index *x, dataset *d, const index_recipe *recipe)
{
    builder b = {.x = x, .d = d};
    const ro_status status = build(&b, recipe);
    free(b.proposals);
    free(b.samples);
    return status;
}

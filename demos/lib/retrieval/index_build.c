/* Three passes over a collection's maps: for the PCA of local features, for the PCA of descriptors,
 * and for the descriptors themselves. Each PCA sees an evenly spread sample of bounded size. */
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

    size_t total, most; /* a PCA takes `most` of `total` candidates */
    size_t taken;
    double *samples, *axes;

    size_t first; /* of the run of images in `maps` */
    const float *maps;
} builder;

/* How many of the first `seen` candidates are taken. */
static size_t taken_of(const builder *b, size_t seen)
{
    return seen * b->most / b->total;
}

static ro_status start_sample(builder *b, size_t total, size_t most, size_t length)
{
    b->total = total;
    b->most = size_min(most, total);
    b->taken = 0;
    return resize_numbers(&b->samples, size_product(b->most, length));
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
        TRY(path_list_add(&x->classes, d->classes.items[k]));
    if (d->classes.count)
        TRY(resize_block((void **)&x->labels, d->count, sizeof(size_t)));
    for (size_t i = 0; i < d->count; i++) {
        TRY(path_list_add(&x->names, sample_name(d, i)));
        if (x->labels)
            x->labels[i] = d->samples[i].label;
    }
    return RO_OK;
}

static ro_status describe(const builder *b, size_t k, size_t region, size_t count, bool fully,
                          float *out)
{
    return index_describe(b->x, b->maps + k * sample_floats(b->d),
                          b->d->samples[b->first + k].file.size, count, b->x->boxes + region, fully,
                          out);
}

static ro_status describe_image(size_t k, void *context)
{
    const builder *b = context;
    const image_index *x = b->x;
    const size_t start = x->starts[b->first + k], end = x->starts[b->first + k + 1];
    if (x->descriptors)
        return describe(b, k, start, end - start, true, x->descriptors + start * x->global.to);
    const size_t length = x->layers.out.columns;
    float *vector;
    TRY(allocate_floats(&vector, 1, length));
    ro_status status = RO_OK;
    for (size_t r = start; status == RO_OK && r < end; r++) {
        if (taken_of(b, r + 1) == taken_of(b, r))
            continue;
        status = describe(b, k, r, 1, false, vector);
        for (size_t j = 0; j < length; j++)
            b->samples[taken_of(b, r) * length + j] = vector[j];
    }
    free(vector);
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
    TRY(start_sample(b, index_regions(x), DESCRIPTOR_SAMPLES, length));
    const size_t rank = b->most < 3 ? 0 : size_min(size_min(dimensions, length), b->most - 1);
    TRY(add_projection(x, &x->global, "global", length, rank));
    if (rank == 0)
        return RO_OK;
    TRY(describe_all(b, "sampling"));
    b->taken = b->most;
    return principal_axes(b->most, length, b->samples, rank, x->global.basis->values,
                          x->global.centre->values);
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
    TRY(dataset_scan(d, "features", NULL, NULL));
    if (x->local.basis)
        TRY(local_axes(d, d->count, NULL, x->local.to, x->local.basis->values,
                       x->local.centre->values));
    TRY(list_images_and_labels(x, d));
    TRY(list_regions(b, recipe));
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
    free(b.axes);
    return status;
}

#include "nn/data/dataset.h"

#include "cli/memory.h"
#include "cli/parallel.h"
#include "cli/progress.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

void dataset_free(dataset *d)
{
    free(d->samples);
    free(d->values);
    text_list_free(&d->names);
    text_list_free(&d->classes);
    *d = (dataset){0};
}

void dataset_attach(dataset *d, const extractor *e)
{
    d->source = e;
    d->shape = e->shape;
}

size_t sample_floats(const dataset *d)
{
    return d->shape.channels * d->shape.height * d->shape.width;
}

const char *sample_name(const dataset *d, size_t index)
{
    return d->names.items[d->samples[index].row];
}

ro_status sample_hash(const dataset *d, size_t index, uint64_t *hash)
{
    if (!d->values)
        return cache_key(sample_name(d, index), 0, hash);
    const size_t floats = sample_floats(d);
    *hash = XXH3_64bits(d->values + d->samples[index].row * floats, floats * sizeof(float));
    return RO_OK;
}

typedef struct {
    dataset *d;
    const size_t *chosen; /* NULL for those from `first` on */
    size_t first;
    float *out;
} request;

static ro_status fetch_one(size_t k, void *context)
{
    const request *r = context;
    sample *s = &r->d->samples[r->chosen ? r->chosen[k] : r->first + k];
    const size_t floats = sample_floats(r->d);
    if (r->d->source)
        return extractor_read(r->d->source, thread_number(), &s->file, r->out + k * floats);
    memcpy(r->out + k * floats, r->d->values + s->row * floats, floats * sizeof(float));
    return RO_OK;
}

ro_status dataset_fetch(dataset *d, size_t count, const size_t *chosen, float *out)
{
    return parallel_for(count, fetch_one, &(request){d, chosen, 0, out});
}

static ro_status fetch_or_name(size_t k, void *context)
{
    const request *r = context;
    const ro_status status = fetch_one(k, context);
    if (status == RO_OK || !r->d->samples[r->first + k].file.broken)
        return status;
    note("%s; left out", ro_last_error());
    return RO_OK;
}

static ro_status scan(dataset *d, batch_fn visit, void *context, float *values)
{
    const size_t total = d->count, floats = sample_floats(d);
    size_t kept = 0;
    for (size_t first = 0; first < total; first += SCAN_BATCH) {
        const size_t count = size_min(total - first, SCAN_BATCH), start = kept;
        TRY(parallel_for(count, fetch_or_name, &(request){d, NULL, first, values}));
        for (size_t k = 0; k < count; k++) {
            if (d->samples[first + k].file.broken)
                continue;
            if (kept - start != k)
                memcpy(values + (kept - start) * floats, values + k * floats,
                       floats * sizeof(float));
            d->samples[kept++] = d->samples[first + k];
        }
        if (visit && kept > start)
            TRY(visit(context, start, kept - start, values));
        progress_update((double)(first + count) / (double)total, "%zu of %zu", first + count,
                        total);
    }
    d->broken += total - kept;
    d->count = kept;
    return kept ? RO_OK : FAIL(RO_BAD_ARGUMENT, "no image could be read");
}

ro_status dataset_scan(dataset *d, const char *label, batch_fn visit, void *context)
{
    float *values;
    TRY(allocate_floats(&values, size_min(d->count, SCAN_BATCH), sample_floats(d)));
    progress_begin(label);
    const ro_status status = scan(d, visit, context, values);
    progress_erase();
    free(values);
    return status;
}

#include "siamese/samples.h"

#include "cli/memory.h"
#include "nn/data/textures.h"

#include <stdlib.h>
#include <string.h>

static ro_status allocate_set(labelled *set, size_t count, size_t length)
{
    set->length = length;
    TRY(allocate_floats(&set->vectors, count, length));
    return resize_block((void **)&set->labels, count, sizeof(size_t));
}

static void free_set(labelled *set)
{
    free(set->vectors);
    free(set->labels);
}

void samples_free(samples *s)
{
    free_set(&s->all);
    dataset_free(&s->data);
    extractor_free(&s->source);
}

/* A sample's vector is the mean of each of its maps; an array's rows come as maps of one cell. */
static ro_status pool(void *context, size_t first, size_t count, const float *maps)
{
    samples *s = context;
    const size_t length = s->all.length, cells = sample_floats(&s->data) / length;
    for (size_t i = 0; i < count * length * cells; i++)
        s->all.vectors[first * length + i / cells] += maps[i] / (float)cells;
    for (size_t i = first; i < first + count; i++)
        s->all.labels[i] = s->data.samples[i].label;
    s->all.count += count;
    return RO_OK;
}

ro_status samples_load(samples *s, const inputs *in)
{
    dataset *d = &s->data;
    if (inputs_given(in) || in->backbone || in->labels) {
        TRY(inputs_open(in, true, NULL, d, &s->source));
    } else {
        note("learning from generated textures; see --help for your own samples");
        TRY(texture_dataset(d, &s->source, 100));
    }
    s->all.classes = d->classes.count;
    TRY(allocate_set(&s->all, d->count, d->shape.channels));
    TRY(dataset_scan(d, "features", pool, s));
    for (size_t k = 0; k < s->all.classes; k++) {
        size_t i = 0;
        while (i < s->all.count && s->all.labels[i] != k)
            i++;
        if (i == s->all.count)
            return FAIL(RO_BAD_ARGUMENT, "the class '%s' has no samples", d->classes.items[k]);
    }
    return RO_OK;
}

static ro_status take_classes(const labelled *all, size_t first, size_t end, const float *centre,
                              labelled *set)
{
    set->classes = end - first;
    TRY(allocate_set(set, all->count, all->length));
    for (size_t i = 0; i < all->count; i++) {
        if (all->labels[i] < first || all->labels[i] >= end)
            continue;
        for (size_t j = 0; j < all->length; j++)
            set->vectors[set->count * all->length + j] =
                all->vectors[i * all->length + j] - centre[j];
        set->labels[set->count++] = all->labels[i] - first;
    }
    return RO_OK;
}

ro_status split_create(split *p, const labelled *all, size_t middle, size_t end)
{
    TRY(allocate_floats(&p->centre, 1, all->length));
    float seen = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (all->labels[i] >= middle)
            continue;
        seen++;
        for (size_t j = 0; j < all->length; j++)
            p->centre[j] += (all->vectors[i * all->length + j] - p->centre[j]) / seen;
    }
    TRY(take_classes(all, 0, middle, p->centre, &p->training));
    return take_classes(all, middle, end, p->centre, &p->test);
}

void split_free(split *p)
{
    free_set(&p->training);
    free_set(&p->test);
    free(p->centre);
}

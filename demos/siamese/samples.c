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

void samples_free(samples *s)
{
    const labelled *const sets[] = {&s->all, &s->training, &s->test};
    for (size_t i = 0; i < 3; i++) {
        free(sets[i]->vectors);
        free(sets[i]->labels);
    }
    free(s->centre);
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

/* Takes the classes from `first` on, as many as the set is to have. */
static ro_status take_classes(const samples *s, size_t first, labelled *set)
{
    const labelled *all = &s->all;
    for (size_t k = first; k < first + set->classes; k++) {
        size_t i = 0;
        while (i < all->count && all->labels[i] != k)
            i++;
        if (i == all->count)
            return FAIL(RO_BAD_ARGUMENT, "the class '%s' has no samples", s->data.classes.items[k]);
    }
    TRY(allocate_set(set, all->count, all->length));
    for (size_t i = 0; i < all->count; i++) {
        if (all->labels[i] < first || all->labels[i] >= first + set->classes)
            continue;
        memcpy(set->vectors + set->count * all->length, all->vectors + i * all->length,
               all->length * sizeof(float));
        set->labels[set->count++] = all->labels[i] - first;
    }
    if (set->count == set->classes && set->count > 0)
        return FAIL(RO_BAD_ARGUMENT, "no %s class has two samples", first ? "test" : "training");
    return RO_OK;
}

static ro_status centre(samples *s)
{
    const labelled *all = &s->all;
    TRY(allocate_floats(&s->centre, 1, all->length));
    float seen = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (all->labels[i] >= s->training.classes)
            continue;
        seen++;
        for (size_t j = 0; j < all->length; j++)
            s->centre[j] += (all->vectors[i * all->length + j] - s->centre[j]) / seen;
    }
    for (size_t i = 0; i < all->count * all->length; i++)
        all->vectors[i] -= s->centre[i % all->length];
    return RO_OK;
}

ro_status samples_load(samples *s, const inputs *in, size_t classes)
{
    dataset *d = &s->data;
    if (inputs_given(in) || in->backbone || in->labels) {
        TRY(inputs_open(in, true, NULL, d, &s->source));
    } else {
        note("learning from generated textures; see --help for your own samples");
        TRY(texture_dataset(d, &s->source, 100));
    }
    const size_t total = d->classes.count;
    s->training.classes = classes ? classes : total / 2;
    if (s->training.classes < 2 || s->training.classes > total || s->training.classes + 1 == total)
        return FAIL(RO_BAD_ARGUMENT,
                    "of %zu classes, %zu would be for training: it needs two or "
                    "more, and must leave none or two or more for testing",
                    total, s->training.classes);
    s->test.classes = total - s->training.classes;
    TRY(allocate_set(&s->all, d->count, d->shape.channels));
    TRY(dataset_scan(d, "features", pool, s));
    TRY(centre(s));
    TRY(take_classes(s, 0, &s->training));
    return take_classes(s, s->training.classes, &s->test);
}

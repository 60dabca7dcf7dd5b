#include "retrieval/search.h"

#include "cli/memory.h"
#include "cli/parallel.h"

#include <stdlib.h>
#include <string.h>

void search_free(search *s)
{
    index_free(&s->index);
    dataset_free(&s->queries);
    free(s->listed);
    free(s->vectors);
    free(s->matches);
}

size_t search_count(const search *s)
{
    return s->queries.count ? s->queries.count : s->index.names.count;
}

static ro_status read_boxes(search *s)
{
    TRY(read_proposals(s->boxes, &s->queries, &s->listed_count, &s->listed));
    for (const proposal *p = s->listed + 1; p < s->listed + s->listed_count; p++)
        if (p->row == p[-1].row)
            return FAIL(RO_BAD_ARGUMENT, "%s: line %zu: %s has a box already", s->boxes, p->line,
                        s->queries.names.items[p->row]);
    return RO_OK;
}

static box box_of(const search *s, const sample *query)
{
    for (const proposal *p = s->listed; p && p < s->listed + s->listed_count; p++)
        if (p->row == query->row)
            return p->box;
    return s->box ? *s->box : whole_box(query->file.size);
}

typedef struct {
    const search *s;
    size_t first; /* of the run of queries in `maps` */
    const float *maps;
} batch;

static ro_status describe_query(size_t k, void *context)
{
    const batch *b = context;
    const search *s = b->s;
    const size_t query = b->first + k;
    const sample *own = &s->queries.samples[query];
    box wanted = box_of(s, own);
    TRY(blame(sample_name(&s->queries, query), clip_box(&wanted, own->file.size)));
    scene view = {.file = &own->file, .maps = b->maps + k * sample_floats(&s->queries)};
    float *vector;
    const ro_status status = index_pool(&s->index, &view, wanted, &vector);
    image_free(&view.picture);
    TRY(status);
    return index_reduce(&s->index, vector, s->vectors + query * s->index.global.to);
}

static ro_status describe_queries(void *context, size_t first, size_t count, const float *maps)
{
    return parallel_for(count, describe_query, &(batch){context, first, maps});
}

ro_status search_open(search *s, const char *path, const inputs *in, bool need_labels)
{
    const image_index *x = &s->index;
    TRY(index_open(&s->index, path, in, need_labels, &s->queries));
    if (need_labels && !x->labels)
        return FAIL(RO_BAD_ARGUMENT,
                    "%s has no labels: make it from a folder for each class, or with --labels",
                    path);
    if (s->boxes)
        TRY(read_boxes(s));
    if (s->box || s->boxes || index_has_parts(x))
        TRY(index_start_cropping(&s->index));
    const size_t images = x->names.count, length = x->global.to;
    TRY(resize_block((void **)&s->matches, threads_count() * images, sizeof(match)));
    TRY(allocate_floats(&s->vectors, search_count(s), length));
    if (s->queries.count)
        return dataset_scan(&s->queries, "queries", describe_queries, s);
    for (size_t i = 0; i < images; i++)
        memcpy(s->vectors + i * length, x->descriptors + x->starts[i] * length,
               length * sizeof(float));
    return RO_OK;
}

const match *search_rank(const search *s, size_t query)
{
    const gallery g = index_gallery(&s->index);
    match *matches = s->matches + thread_number() * g.items;
    rank_expanded(&g, s->expand, s->vectors + query * g.length, matches);
    return matches;
}

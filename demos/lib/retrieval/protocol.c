#include "retrieval/protocol.h"

#include "cli/memory.h"
#include "cli/parallel.h"
#include "io/text_table.h"
#include "nn/data/names.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define QUERY_HEADINGS "query"
#define IGNORED_HEADINGS "image|file|ignore|junk"

/* What is known of an image besides its class. */
typedef struct {
    size_t camera; /* 0 if unknown */
    bool junk, nobody;
} origin;

typedef struct {
    size_t query, image; /* places among the names */
} pair;

typedef struct {
    const search *s;
    protocol rules;
    ranking_score *scores;
    origin *origins; /* of the index's images */
    bool *ignored;   /* for each thread, of those images */
    text_table table;
    pair *pairs; /* one for each of its rows */
    name_finder queries, images;
    atomic_size_t own_images, own_cameras; /* queries whose rankings lost any */
} job;

static origin origin_of(const char *path, size_t camera_in_table)
{
    long identity;
    size_t camera;
    if (!read_person_name(path, &identity, &camera))
        return (origin){camera_in_table, false, false};
    return (origin){camera_in_table ? camera_in_table : camera + 1, identity == JUNK,
                    identity <= DISTRACTOR};
}

static ro_status find_pairs(job *j)
{
    const text_table *t = &j->table;
    const size_t query = t->headings.count ? text_table_find(t, QUERY_HEADINGS) : 0,
                 image = t->headings.count ? text_table_find(t, IGNORED_HEADINGS) : 1;
    if (t->rows && (query >= t->width || image >= t->width || (!t->headings.count && t->width > 2)))
        return FAIL(RO_BAD_ARGUMENT, "a line is two names: query,image");
    const text_list *images = &j->s->index.names;
    TRY(name_finder_create(&j->images, images));
    TRY(name_finder_create(&j->queries, j->s->queries.count ? &j->s->queries.names : images));
    TRY(resize_block((void **)&j->pairs, t->rows, sizeof(pair)));
    for (size_t row = 0; row < t->rows; row++) {
        pair *p = &j->pairs[row];
        if (name_finder_find(&j->queries, text_table_cell(t, row, query), &p->query) != RO_OK ||
            name_finder_find(&j->images, text_table_cell(t, row, image), &p->image) != RO_OK)
            return FAIL(RO_BAD_ARGUMENT, "line %zu: %s", t->lines[row], ro_last_error());
    }
    return RO_OK;
}

/* An index of version 1 has no hashes, and knows an image by its path or its descriptor. */
static bool is_own_image(const search *s, size_t query, uint64_t hash, size_t image)
{
    const float rounding = 1e-8F; /* of a squared distance */
    const image_index *x = &s->index;
    const size_t length = x->global.to;
    if (x->hashes)
        return x->hashes[image] == hash;
    return (!s->queries.values &&
            strcmp(x->names.items[image], sample_name(&s->queries, query)) == 0) ||
           squared_distance(length, s->vectors + query * length,
                            x->descriptors + x->starts[image] * length) < rounding;
}

/* Of several copies it is one of the query's class. SIZE_MAX if there is none. */
static ro_status find_own_image(const search *s, size_t query, size_t label, size_t *own)
{
    uint64_t hash;
    TRY(sample_hash(&s->queries, query, &hash));
    *own = SIZE_MAX;
    for (size_t i = 0; i < s->index.names.count; i++)
        if (is_own_image(s, query, hash, i) && (*own == SIZE_MAX || s->index.labels[i] == label))
            *own = i;
    return RO_OK;
}

typedef struct {
    size_t row, label, own_image;
    origin origin;
} question;

static ro_status question_of(const job *j, size_t query, question *q)
{
    const image_index *x = &j->s->index;
    const dataset *d = &j->s->queries;
    if (d->count == 0) {
        *q = (question){query, x->labels[query], query, j->origins[query]};
        return RO_OK;
    }
    const sample *own = &d->samples[query];
    q->row = own->row;
    q->label = find_class(&x->classes, d->classes.items[own->label]);
    q->origin = origin_of(sample_name(d, query), own->camera);
    return find_own_image(j->s, query, q->label, &q->own_image);
}

static ro_status score_query(size_t query, void *context)
{
    job *j = context;
    const image_index *x = &j->s->index;
    question q;
    TRY(question_of(j, query, &q));
    j->scores[query] = (ranking_score){0, 0, 0};
    if (q.origin.nobody || q.label == x->classes.count || !*x->classes.items[q.label])
        return RO_OK;
    bool *ignored = j->ignored + thread_number() * x->names.count, any_from_camera = false;
    for (size_t i = 0; i < x->names.count; i++) {
        const bool same_view = !j->rules.any_camera && q.origin.camera &&
                               j->origins[i].camera == q.origin.camera && x->labels[i] == q.label;
        ignored[i] = same_view || j->origins[i].junk;
        any_from_camera |= same_view && i != q.own_image;
    }
    for (size_t row = 0; row < j->table.rows; row++)
        ignored[j->pairs[row].image] |= j->pairs[row].query == q.row;
    j->own_cameras += any_from_camera;
    j->own_images += j->s->queries.count && q.own_image != SIZE_MAX;
    const gallery g = index_gallery(x);
    j->scores[query] = score_ranking(&g, search_rank(j->s, query), q.label, q.own_image, ignored);
    return RO_OK;
}

static ro_status score_all(job *j)
{
    const image_index *x = &j->s->index;
    if (j->rules.ignore) {
        TRY(text_table_read(j->rules.ignore, QUERY_HEADINGS, false, &j->table));
        TRY(blame(j->rules.ignore, find_pairs(j)));
    }
    TRY(resize_block((void **)&j->origins, x->names.count, sizeof(origin)));
    for (size_t i = 0; i < x->names.count; i++)
        j->origins[i] = origin_of(x->names.items[i], x->cameras ? x->cameras[i] : 0);
    TRY(resize_block((void **)&j->ignored, threads_count() * x->names.count, sizeof(bool)));
    TRY(parallel_for(search_count(j->s), score_query, j));
    if (j->own_images)
        note("the index holds %zu of the %zu queries, and none counts as its own match",
             (size_t)j->own_images, search_count(j->s));
    if (j->own_cameras)
        note("for %zu of %zu queries, matches of their class from their own camera are ignored",
             (size_t)j->own_cameras, search_count(j->s));
    return RO_OK;
}

ro_status score_search(const search *s, protocol rules, ranking_score *scores)
{
    job j = {.s = s, .rules = rules, .scores = scores};
    const ro_status status = score_all(&j);
    free(j.origins);
    free(j.ignored);
    free(j.pairs);
    text_table_free(&j.table);
    name_finder_free(&j.queries);
    name_finder_free(&j.images);
    return status;
}

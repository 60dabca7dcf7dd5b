/* riemopt-spdnet search, and the half of evaluate that measures an index */
#include "cli/memory.h"
#include "cli/parallel.h"
#include "io/plot.h"
#include "retrieval/index.h"
#include "retrieval/sheet.h"
#include "spdnet/commands.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    image_index index;
    dataset queries;
    size_t top, expand;
    const box *box; /* of every query; NULL for the whole */
    float *vectors; /* one a query */
    match *matches; /* a ranking for each thread */
    ranking_score *scores;
    sheet sheet;

    size_t first; /* of the run of queries in `maps` */
    const float *maps;
} job;

static ro_status close_job(job *j, ro_status status)
{
    if (status == RO_OK)
        status = check_none_broken(&j->queries);
    index_free(&j->index);
    dataset_free(&j->queries);
    free(j->vectors);
    free(j->matches);
    free(j->scores);
    return status;
}

static ro_status describe_query(size_t k, void *context)
{
    const job *j = context;
    const size_t query = j->first + k;
    const image_size size = j->queries.samples[query].file.size;
    box b = j->box ? *j->box : whole_box(size);
    TRY(blame(sample_name(&j->queries, query), clip_box(&b, size)));
    return index_describe(&j->index, j->maps + k * sample_floats(&j->queries), size, 1, &b, true,
                          j->vectors + query * j->index.global.to);
}

static ro_status describe_queries(void *context, size_t first, size_t count, const float *maps)
{
    job *j = context;
    j->first = first;
    j->maps = maps;
    return parallel_for(count, describe_query, j);
}

/* Without queries, each whole image of the index is one. */
static ro_status open_job(job *j, const inputs *in, const char *path, bool need_labels)
{
    const image_index *x = &j->index;
    TRY(index_open(&j->index, path, in, need_labels, &j->queries));
    if (need_labels && !x->labels)
        return FAIL(RO_BAD_ARGUMENT,
                    "%s has no labels: make it from a folder for each class, or "
                    "with --labels",
                    path);
    const size_t images = x->names.count, length = x->global.to;
    TRY(resize_block((void **)&j->matches, threads_count() * images, sizeof(match)));
    TRY(allocate_floats(&j->vectors, j->queries.count ? j->queries.count : images, length));
    if (j->queries.count)
        return dataset_scan(&j->queries, "queries", describe_queries, j);
    for (size_t i = 0; i < images; i++)
        memcpy(j->vectors + i * length, x->descriptors + x->starts[i] * length,
               length * sizeof(float));
    return RO_OK;
}

/* Average query expansion replaces the query by its mean with its first matches. */
static const match *rank_images(const job *j, size_t query)
{
    const gallery g = index_gallery(&j->index);
    float *vector = j->vectors + query * g.length;
    match *matches = j->matches + thread_number() * g.items;
    rank_gallery(&g, vector, matches);
    if (j->expand == 0)
        return matches;
    for (size_t k = 0; k < j->expand && k < g.items; k++)
        for (size_t i = 0; i < g.length; i++)
            vector[i] += g.vectors[matches[k].vector * g.length + i];
    normalize(g.length, vector);
    rank_gallery(&g, vector, matches);
    return matches;
}

static void print_matches(job *j, size_t query)
{
    const image_index *x = &j->index;
    const bool regions = index_regions(x) > x->names.count, drawn = query < SHEET_ROWS;
    const char *name = sample_name(&j->queries, query);
    const match *m = rank_images(j, query);
    if (drawn)
        j->sheet.tiles[j->sheet.rows++][0] = (tile){name, j->box ? *j->box : (box){0}, 0};
    for (size_t rank = 1; rank <= j->top && rank <= x->names.count; rank++, m++) {
        const box b = regions ? x->boxes[m->vector] : (box){0};
        printf("%s\t%zu\t%s\t%.6f", name, rank, x->names.items[m->item], m->distance);
        printf(regions ? "\t%.0f,%.0f,%.0f,%.0f\n" : "\n", b.x, b.y, b.width, b.height);
        if (drawn && rank < SHEET_COLUMNS) {
            j->sheet.tiles[query][rank] = (tile){x->names.items[m->item], b, m->distance};
            j->sheet.columns = rank + 1;
        }
    }
}

static ro_status search(job *j, const inputs *in, const char *path, const char *picture)
{
    if (!inputs_given(in))
        return FAIL(RO_BAD_OPTION, "name at least one image to search for");
    if (picture && in->features)
        return FAIL(RO_BAD_OPTION, "--plot needs images");
    if (picture)
        TRY(plot_check(picture));
    for (size_t i = 0; i < in->paths.count; i++)
        TRY(output_check_distinct(picture, in->paths.items[i]));
    TRY(open_job(j, in, path, false));
    for (size_t query = 0; query < j->queries.count; query++)
        print_matches(j, query);
    return picture ? plot_sheet(picture, &j->sheet) : RO_OK;
}

ro_status search_command(int argc, char **argv)
{
    job j = {.top = 5};
    inputs in = {0};
    const char *path = NULL, *picture = NULL, *part = NULL;
    const flag flags[] = {
        {"index", "INDEX", "the collection to search", .text = &path, .required = true},
        {"top", "K", "list K matches for each query (default 5)", .count = &j.top, .min = 1},
        {"box", "X,Y,W,H", "search for this part of each query, in pixels", .text = &part},
        FLAG_EXPAND(j.expand),
        {"plot", "FILE", "draw the first 10 queries with their first 10 matches", .text = &picture},
        FLAG_FEATURES(in),
        FLAG_CACHE(in),
        FLAG_THREADS(in),
        {0}};
    const command about = {"search --index INDEX [OPTION]... IMAGE...",
                           "Prints query, rank, match and distance, separated by tabs. An index "
                           "with regions adds\nthe "
                           "best one's box: x,y,width,height. An IMAGE may be a folder.",
                           flags, NULL};
    TRY(parse_inputs(&about, argc, argv, true, &in));
    box wanted;
    if (part) {
        TRY(parse_box(part, &wanted));
        j.box = &wanted;
    }
    return close_job(&j, search(&j, &in, path, picture));
}

static ro_status score_query(size_t query, void *context)
{
    const job *j = context;
    const dataset *d = &j->queries;
    const gallery g = index_gallery(&j->index);
    const size_t label =
        d->count ? find_class(&j->index.classes, d->classes.items[d->samples[query].label])
                 : g.labels[query];
    j->scores[query] = score_ranking(&g, rank_images(j, query), label, d->count ? SIZE_MAX : query);
    return RO_OK;
}

static ro_status measure(job *j, const inputs *in, const char *path)
{
    TRY(open_job(j, in, path, true));
    const size_t count = j->queries.count ? j->queries.count : j->index.names.count;
    TRY(resize_block((void **)&j->scores, count, sizeof(ranking_score)));
    TRY(parallel_for(count, score_query, j));
    double answerable = 0, precision = 0, four = 0;
    for (const ranking_score *s = j->scores; s < j->scores + count; s++)
        if (s->first_hit) {
            answerable++;
            precision += s->average_precision;
            four += (double)s->among_four;
        }
    if (answerable == 0)
        return FAIL(RO_BAD_ARGUMENT, "no query has another image of its class in the index");
    if (answerable < (double)count)
        note("left out %.0f queries that have no other image of their class in the index",
             (double)count - answerable);
    printf("queries\t%.0f\nmAP\t%.4f\n4 x recall@4\t%.4f\n", answerable, precision / answerable,
           four / answerable);
    for (size_t k = 1; k <= 10; k += k == 1 ? 4 : 5)
        printf("rank-%zu\t%.4f\n", k, recall_at(k, count, j->scores));
    return RO_OK;
}

ro_status evaluate_index(const inputs *in, const char *path, size_t expand)
{
    if (in->labels && !inputs_given(in))
        return FAIL(RO_BAD_OPTION, "--labels here is for queries; an index gets its own when made");
    job j = {.expand = expand};
    return close_job(&j, measure(&j, in, path));
}

/* riemopt-spdnet search, and the half of evaluate that measures an index */
#include "cli/memory.h"
#include "io/plot.h"
#include "retrieval/sheet.h"
#include "spdnet/commands.h"

#include <stdlib.h>

typedef struct {
    search search;
    size_t top;
    sheet sheet;
} job;

static ro_status close_search(search *s, ro_status status)
{
    if (status == RO_OK)
        status = check_none_broken(&s->queries);
    search_free(s);
    return status;
}

static void print_matches(job *j, size_t query)
{
    const image_index *x = &j->search.index;
    const bool regions = index_has_parts(x), drawn = query < SHEET_ROWS;
    const char *name = sample_name(&j->search.queries, query);
    const match *m = search_rank(&j->search, query);
    if (drawn)
        j->sheet.tiles[j->sheet.rows++][0] =
            (tile){name, j->search.box ? *j->search.box : (box){0}, 0};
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

static ro_status find_matches(job *j, const inputs *in, const char *path, const char *picture)
{
    if (!inputs_given(in))
        return FAIL(RO_BAD_OPTION, "name at least one image to search for");
    if (picture && in->features)
        return FAIL(RO_BAD_OPTION, "--plot needs images");
    if (picture)
        TRY(plot_check(picture));
    for (size_t i = 0; i < in->paths.count; i++)
        TRY(output_check_distinct(picture, in->paths.items[i]));
    TRY(search_open(&j->search, path, in, false));
    for (size_t query = 0; query < j->search.queries.count; query++)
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
        FLAG_EXPAND(j.search.expand),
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
        j.search.box = &wanted;
    }
    return close_search(&j.search, find_matches(&j, &in, path, picture));
}

static ro_status print_scores(size_t count, const ranking_score *scores)
{
    double answerable = 0, four = 0;
    for (const ranking_score *s = scores; s < scores + count; s++)
        if (s->first_hit) {
            answerable++;
            four += (double)s->among_four;
        }
    if (answerable == 0)
        return FAIL(RO_BAD_ARGUMENT, "no query has another image of its class to find");
    if (answerable < (double)count)
        note("left out %.0f of %zu queries, for want of another image of their class to find",
             (double)count - answerable, count);
    printf("queries\t%.0f\nmAP\t%.4f\n4 x recall@4\t%.4f\n", answerable,
           mean_average_precision(count, scores), four / answerable);
    for (size_t k = 1; k <= 10; k += k == 1 ? 4 : 5)
        printf("rank-%zu\t%.4f\n", k, recall_at(k, count, scores));
    return RO_OK;
}

ro_status evaluate_index(const inputs *in, const char *path, search *s, protocol rules)
{
    if ((in->labels || s->boxes) && !inputs_given(in))
        return FAIL(RO_BAD_OPTION, "--labels and --boxes here are for the queries of --images; an "
                                   "index gets its own labels when made");
    ranking_score *scores = NULL;
    ro_status status = search_open(s, path, in, true);
    if (status == RO_OK)
        status = resize_block((void **)&scores, search_count(s), sizeof *scores);
    if (status == RO_OK)
        status = score_search(s, rules, scores);
    if (status == RO_OK)
        status = print_scores(search_count(s), scores);
    free(scores);
    return close_search(s, status);
}

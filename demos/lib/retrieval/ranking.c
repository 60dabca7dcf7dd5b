#include "retrieval/ranking.h"

#include "nn/products.h"

#include <math.h>
#include <stdlib.h>

static int nearer_first(const void *left, const void *right)
{
    const match *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->item < b->item ? -1 : 1;
}

void rank_gallery(const gallery *g, const float *query, match *matches)
{
    for (size_t i = 0; i < g->items; i++) {
        const size_t first = g->starts ? g->starts[i] : i,
                     end = g->starts ? g->starts[i + 1] : i + 1;
        match best = {i, first, INFINITY};
        for (size_t v = first; v < end; v++) {
            const float distance =
                sqrtf(squared_distance(g->length, query, g->vectors + v * g->length));
            if (distance < best.distance)
                best = (match){i, v, distance};
        }
        matches[i] = best;
    }
    qsort(matches, g->items, sizeof *matches, nearer_first);
}

void rank_expanded(const gallery *g, size_t expand, float *query, match *matches)
{
    rank_gallery(g, query, matches);
    if (expand == 0)
        return;
    for (size_t k = 0; k < expand && k < g->items; k++)
        for (size_t i = 0; i < g->length; i++)
            query[i] += g->vectors[matches[k].vector * g->length + i];
    normalize(g->length, query);
    rank_gallery(g, query, matches);
}

ranking_score score_ranking(const gallery *g, const match *matches, size_t label, size_t self,
                            const bool *ignored)
{
    ranking_score score = {0, 0, 0};
    size_t listed = 0, rank = 0, hits = 0;
    for (size_t i = 0; i < g->items; i++) {
        const size_t item = matches[i].item;
        if (ignored && ignored[item] && item != self)
            continue;
        const bool relevant = g->labels[item] == label;
        score.among_four += listed++ < 4 && relevant;
        if (item == self)
            continue;
        rank++;
        if (relevant && hits++ == 0)
            score.first_hit = rank;
        if (relevant)
            score.average_precision += (double)hits / (double)rank;
    }
    score.average_precision /= hits ? (double)hits : 1;
    return score;
}

double recall_at(size_t k, size_t count, const ranking_score *scores)
{
    size_t answerable = 0, found = 0;
    for (size_t i = 0; i < count; i++) {
        answerable += scores[i].first_hit > 0;
        found += scores[i].first_hit > 0 && scores[i].first_hit <= k;
    }
    return answerable ? (double)found / (double)answerable : 0;
}

double mean_average_precision(size_t count, const ranking_score *scores)
{
    double answerable = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        answerable += scores[i].first_hit > 0;
        sum += scores[i].average_precision;
    }
    return answerable > 0 ? sum / answerable : 0;
}

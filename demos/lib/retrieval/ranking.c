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

ranking_score score_ranking(const gallery *g, const match *matches, size_t label, size_t self)
{
    ranking_score score = {0, 0, 0};
    size_t rank = 0, hits = 0;
    for (size_t i = 0; i < g->items; i++) {
        const bool relevant = g->labels[matches[i].item] == label;
        score.among_four += i < 4 && relevant;
        if (matches[i].item == self)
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

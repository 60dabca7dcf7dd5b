/* Nearest neighbours, and the usual measures of how well they share the query's label. */
#ifndef DEMOS_RETRIEVAL_RANKING_H
#define DEMOS_RETRIEVAL_RANKING_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t item;
    size_t vector; /* the item's nearest */
    float distance;
} match;

/* Item i has the vectors starts[i] to starts[i + 1] - 1; with NULL starts, vector i alone. */
typedef struct {
    size_t items, length;
    const float *vectors;
    const size_t *starts;
    const size_t *labels;
} gallery;

/* One match an item, by rising Euclidean distance, and then by item. */
void rank_gallery(const gallery *g, const float *query, match *matches);

/* The same after average query expansion, which replaces the query by its mean with its first
 * `expand` matches. */
void rank_expanded(const gallery *g, size_t expand, float *query, match *matches);

typedef struct {
    size_t first_hit;         /* the rank of the first relevant item, from 1; 0 if there is none */
    size_t among_four;        /* relevant items in the first 4, the query itself included */
    double average_precision; /* the mean of the precision at each relevant item */
} ranking_score;

/* The item `self`, if there is one, counts only for among_four. Other items count for nothing if
 * `ignored`, which may be NULL, says so. */
ranking_score score_ranking(const gallery *g, const match *matches, size_t label, size_t self,
                            const bool *ignored);

/* The share of the queries with any relevant item that have one in their first `k`. */
double recall_at(size_t k, size_t count, const ranking_score *scores);

/* Over the same queries. */
double mean_average_precision(size_t count, const ranking_score *scores);

#endif

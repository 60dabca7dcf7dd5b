/* Scoring a search by the rules of the benchmarks, which say what a query's ranking leaves out:
 * the query's own image, images of its person from its camera, junk, and the user's list. */
#ifndef DEMOS_RETRIEVAL_PROTOCOL_H
#define DEMOS_RETRIEVAL_PROTOCOL_H

#include "retrieval/search.h"

typedef struct {
    const char *ignore; /* a table of lines query,image; or NULL */
    bool any_camera;    /* count matches from the query's own camera too */
} protocol;

/* Fills a score for each query. One that has no class gets zeros. */
ro_status score_search(const search *s, protocol rules, ranking_score *scores);

#endif

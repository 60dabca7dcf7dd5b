/* Queries against an index. */
#ifndef DEMOS_RETRIEVAL_SEARCH_H
#define DEMOS_RETRIEVAL_SEARCH_H

#include "retrieval/index.h"

/* Start from the first three fields and zeros, and end with search_free whatever happens. */
typedef struct {
    size_t expand;     /* the matches that join a query before it is ranked again */
    const box *box;    /* of every query; NULL for the whole */
    const char *boxes; /* a table with a box for some of the queries, or NULL */

    image_index index;
    dataset queries; /* empty if each whole image of the index is one */
    size_t listed_count;
    proposal *listed; /* from `boxes` */
    float *vectors;   /* one a query */
    match *matches;   /* a ranking for each thread */
} search;

/* Reads the index at `path`, and describes the queries. With `need_labels` both must have some. */
ro_status search_open(search *s, const char *path, const inputs *in, bool need_labels);
void search_free(search *s);

size_t search_count(const search *s);

/* Ranks the images, once a query. The result lasts until the thread's next call. */
const match *search_rank(const search *s, size_t query);

#endif

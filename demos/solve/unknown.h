/* An unknown of riemopt-solve: its manifold, from words such as stiefel:30,4, and its array. */
#ifndef DEMOS_SOLVE_UNKNOWN_H
#define DEMOS_SOLVE_UNKNOWN_H

#include "solve/data.h"

enum { MOST_POWERS = 3 };

typedef struct {
    char name[NAME_SIZE];
    ro_manifold *manifolds[1 + MOST_POWERS]; /* the factor, and then each power of it */
    size_t count;
    size_t offset; /* within the problem's point */
} unknown;

/* `words` is KIND:SIZE,...[,KEY=VALUE]...[^COUNT]... Free it after a failure too. */
ro_status unknown_create(unknown *u, const char *words, const data_set *data);
void unknown_free(unknown *u);

static inline const ro_manifold *unknown_manifold(const unknown *u)
{
    return u->manifolds[u->count - 1];
}

/* The layout of the whole, for a NULL `part`, or of a named part. */
ro_status unknown_layout(const unknown *u, const char *part, ro_layout *layout);

/* A copy of that much of the problem's point x. */
ro_status unknown_extract(const unknown *u, const ro_layout *layout, const double *x, array *a);

/* Reads that much of x from a file. */
ro_status unknown_read(const unknown *u, const ro_layout *layout, const char *source,
                       const read_request *request, double *x);

/* Moves its share of x onto the manifold, if it misses only as printed numbers do. */
ro_status unknown_settle(const unknown *u, double *x);

/* The section of --help on the manifolds. */
void print_manifold_help(void);

#endif

/* A product is a list of parts, each some copies of one manifold; a power has one part. Every
 * operation is a task, which is run on each copy's slice of the arrays. */
#ifndef RO_MANIFOLDS_PARTS_H
#define RO_MANIFOLDS_PARTS_H

#include "geometry/thread_pool.h"

#include <stdatomic.h>

/* The kinds of array. One of numbers has an entry for each copy. */
typedef enum { RO_POINTS, RO_FACTORS, RO_TANGENTS, RO_AMBIENTS, RO_NUMBERS, RO_KINDS } ro_kind;

typedef struct {
    const ro_manifold *manifold;
    size_t copies;
    size_t start[RO_KINDS], size[RO_KINDS]; /* of the first copy's slice */
    ro_thread_pool *pool;                   /* NULL unless threads may pay */
    atomic_bool busy;                       /* a caller who finds the pool taken works alone */
} ro_part;

typedef struct {
    size_t count;
    ro_part *parts;
    size_t total[RO_KINDS];
    bool owns; /* the manifolds */
} ro_parts;

/* Appends a part, for which there is room. */
ro_status ro_parts_add(ro_parts *p, const ro_manifold *m, size_t copies);
void ro_parts_destroy(void *parts);

enum { RO_MOST_INPUTS = 3 };

/* One copy's operands. Those that the task lacks are NULL. */
typedef struct {
    ro_point x, y;
    const double *in[RO_MOST_INPUTS];
    double *out;
} ro_slice;

typedef struct {
    const double *values;
    ro_kind kind;
} ro_array;

/* Light work is a pass or two over a slice. Work that draws random numbers stays on one thread. */
typedef enum { RO_LIGHT, RO_HEAVY, RO_RANDOM } ro_effort;

typedef struct {
    ro_status (*run)(const ro_slice *s, ro_workspace *w);
    ro_effort effort;
    const ro_point *x, *y;
    ro_array out, in[RO_MOST_INPUTS];
    ro_many_fn *(*many)(const ro_manifold *m); /* a way for m to do many copies at once, if any */
} ro_task;

/* A failure is blamed on "factor index". */
ro_status ro_parts_run(const ro_task *task, ro_workspace *w);

#endif

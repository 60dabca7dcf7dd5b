/* Threads over items. The items are cut into chunks that do not depend on the number of threads,
 * and partial sums are added in order, so a sum has the same bits on any machine size. */
#ifndef RO_GEOMETRY_THREAD_POOL_H
#define RO_GEOMETRY_THREAD_POOL_H

#include "base/parallel.h"
#include "geometry/manifold.h"

/* A workspace for each thread, and room for partial sums. */
typedef struct ro_thread_pool ro_thread_pool;

/* Each of at most `threads` members gets `scratch` doubles. Sums are at most `width` wide. */
ro_status ro_thread_pool_create(ro_thread_pool **pool, size_t threads, size_t scratch,
                                size_t width);
void ro_thread_pool_destroy(ro_thread_pool *pool);

/* Works on the items from `begin` to before `end`, adding into `sum`, which starts at zero. */
typedef ro_status (*ro_chunk_fn)(void *context, size_t begin, size_t end, double *sum,
                                 ro_workspace *w);

typedef struct {
    ro_chunk_fn fn;
    void *context;
    size_t count;
    size_t grain; /* the fewest items that are worth a chunk; chunks begin at its multiples */
    size_t width; /* of the sum; may be 0 */
    double *sum;
} ro_job;

/* Sets job->sum, on at most `threads` threads. A failure is that of the first chunk to fail. */
ro_status ro_thread_pool_run(ro_thread_pool *pool, size_t threads, const ro_job *job);

/* The grain for items of about `flops` each. */
size_t ro_grain(size_t flops);

#endif

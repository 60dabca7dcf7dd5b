#include "linalg/split.h"

#include "linalg/blas.h"

enum { PIECE_FLOPS = 300000 }; /* several times the cost of waking a spinning thread */

static _Thread_local size_t allowed; /* pieces; 0 outside a stretch that splits */

ro_threading ro_threading_begin(size_t threads, bool split)
{
    split = split && ro_default_threads() > 1;
    const ro_threading threading = {ro_blas_limit(split ? 1 : threads), allowed};
    allowed = !split ? 0 : threads ? threads : allowed ? allowed : ro_default_threads();
    return threading;
}

void ro_threading_end(const ro_threading *threading)
{
    ro_blas_lift(&threading->blas_limit);
    allowed = threading->earlier;
}

typedef struct {
    ro_piece_fn fn;
    const void *context;
    size_t pieces;
} work;

static void run_piece(void *context, size_t piece, size_t thread)
{
    (void)thread;
    const work *w = context;
    w->fn(w->context, (double)piece / (double)w->pieces, (double)(piece + 1) / (double)w->pieces);
}

void ro_split(size_t flops, ro_piece_fn fn, const void *context)
{
    const size_t worthwhile = flops / PIECE_FLOPS;
    const size_t pieces = worthwhile < 2 ? 1 : worthwhile < allowed ? worthwhile : allowed;
    if (pieces < 2)
        fn(context, 0, 1);
    else
        ro_parallel_for(pieces, pieces, run_piece, &(work){fn, context, pieces});
}

#include "base/split.h"

#include "linalg/blas.h"

static _Thread_local size_t allowed; /* pieces; 0 outside a stretch that splits */
static _Thread_local bool in_piece;  /* which is not split again */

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

size_t ro_split_threads(void)
{
    return ro_max(allowed, 1);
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
    in_piece = true;
    w->fn(w->context, (double)piece / (double)w->pieces, (double)(piece + 1) / (double)w->pieces);
    in_piece = false;
}

static void split(size_t flops, size_t threads, ro_piece_fn fn, const void *context)
{
    work w = {fn, context, ro_min(flops / (RO_SPLIT_FLOPS / 2), threads)};
    if (w.pieces < 2 || in_piece)
        fn(context, 0, 1);
    else if (allowed)
        ro_parallel_for(w.pieces, w.pieces, run_piece, &w);
    else
        ro_parallel_anywhere(w.pieces, run_piece, &w);
}

void ro_split(size_t flops, ro_piece_fn fn, const void *context)
{
    split(flops, allowed, fn, context);
}

void ro_split_anywhere(size_t flops, ro_piece_fn fn, const void *context)
{
    split(flops, allowed ? allowed : ro_blas_threads(), fn, context);
}

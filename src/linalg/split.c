#include "linalg/split.h"

#include "linalg/blas.h"

enum { MOST_PIECES = 64 };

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
    double from, to;
} piece;

static void run_piece(void *record)
{
    const piece *p = record;
    in_piece = true;
    p->fn(p->context, p->from, p->to);
    in_piece = false;
}

static void run_item(void *pieces, size_t item, size_t thread)
{
    (void)thread;
    run_piece((piece *)pieces + item);
}

static void split(size_t flops, size_t threads, ro_piece_fn fn, const void *context)
{
    const size_t count = ro_min(flops / (RO_SPLIT_FLOPS / 2), ro_min(threads, MOST_PIECES));
    if (count < 2 || in_piece) {
        fn(context, 0, 1);
        return;
    }
    piece pieces[MOST_PIECES];
    for (size_t i = 0; i < count; i++)
        pieces[i] =
            (piece){fn, context, (double)i / (double)count, (double)(i + 1) / (double)count};
    if (allowed || !ro_blas_run(count, run_piece, pieces, sizeof *pieces))
        ro_parallel_for(count, count, run_item, pieces);
}

void ro_split(size_t flops, ro_piece_fn fn, const void *context)
{
    split(flops, allowed, fn, context);
}

void ro_split_anywhere(size_t flops, ro_piece_fn fn, const void *context)
{
    split(flops, allowed ? allowed : ro_blas_threads(), fn, context);
}

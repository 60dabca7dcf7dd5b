#include "linalg/split.h"

#include "linalg/blas.h"
#include "linalg/openmp.h"

enum { PIECE_FLOPS = 300000 }; /* several times the cost of waking a spinning thread */

static _Thread_local size_t allowed; /* pieces; 0 outside a stretch that splits */

size_t ro_default_threads(void)
{
    return omp_in_parallel() ? 1 : (size_t)omp_get_max_threads();
}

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

void ro_split(size_t flops, ro_piece_fn fn, const void *context)
{
    const size_t worthwhile = flops / PIECE_FLOPS;
    const int pieces = worthwhile < 2 ? 1 : (int)(worthwhile < allowed ? worthwhile : allowed);
    if (pieces < 2 || omp_in_parallel()) {
        fn(context, 0, 1);
        return;
    }
    OMP(omp parallel for num_threads(pieces) schedule(static))
    for (int piece = 0; piece < pieces; piece++)
        fn(context, (double)piece / pieces, (double)(piece + 1) / pieces);
}

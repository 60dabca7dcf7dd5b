#include "base/parallel.h"
#include "base/random.h"
#include "geometry/manifold.h"
#include "geometry/thread_pool.h"

#include <gsl/gsl_randist.h>
#include <stdatomic.h>
#include <stdlib.h>

void ro_workspace_seed(ro_workspace *w, uint64_t seed)
{
    w->rng_state = ro_random_state(seed);
}

void ro_random_normal(ro_workspace *w, size_t count, double *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = gsl_ran_gaussian_ziggurat(&w->rng, 1);
}

double ro_random_uniform(ro_workspace *w)
{
    return gsl_rng_uniform(&w->rng);
}

double *ro_scratch(ro_workspace *w, size_t count)
{
    return ro_arena_take(&w->arena, count);
}

size_t ro_workspace_threads(const ro_workspace *w)
{
    return w->threads ? w->threads : ro_default_threads();
}

size_t ro_workspace_size(const ro_manifold *m)
{
    const ro_manifold_sizes *s = &m->sizes;
    return s->scratch_size + 3 * (s->point_size + s->factors_size) + 2 * s->tangent_size +
           3 * s->ambient_size + (size_t)64 * RO_ARENA_ALIGNMENT;
}

ro_status ro_workspace_create_sized(ro_workspace **w, size_t size, uint64_t seed)
{
    *w = calloc(1, sizeof **w);
    if (!*w || !ro_arena_init(&(*w)->arena, size)) {
        free(*w);
        *w = NULL;
        return ro_no_memory();
    }
    (*w)->rng = ro_random_generator(&(*w)->rng_state);
    ro_workspace_seed(*w, seed);
    return RO_OK;
}

ro_status ro_workspace_create(ro_workspace **w, const ro_manifold *m, uint64_t seed)
{
    RO_NEED(w);
    *w = NULL;
    RO_NEED(m);
    return ro_workspace_create_sized(w, ro_workspace_size(m), seed);
}

void ro_workspace_destroy(ro_workspace *w)
{
    if (!w)
        return;
    ro_thread_pool_destroy(w->pool);
    ro_arena_free(&w->arena);
    free(w);
}

ro_status ro_workspace_borrow(ro_workspace **w, const ro_manifold *m)
{
    *w = atomic_exchange(m->spare, NULL);
    return *w ? RO_OK : ro_workspace_create(w, m, 0);
}

void ro_workspace_return(ro_workspace *w, const ro_manifold *m)
{
    ro_arena_release(&w->arena, 0);
    w->threads = 0;
    ro_workspace_destroy(atomic_exchange(m->spare, w));
}

#include "core/manifold.h"
#include "core/team.h"
#include "linalg/split.h"

#include <gsl/gsl_randist.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

/* SplitMix64 (Steele, Lea and Flood, 2014) as a GSL generator. GSL's own keep 32 bits of a seed,
 * and give the seed 0 another's stream. */
static uint64_t mix(uint64_t z)
{
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

static uint64_t next_bits(void *state)
{
    return mix(*(uint64_t *)state += 0x9e3779b97f4a7c15U);
}

static unsigned long next_integer(void *state)
{
    return (unsigned long)next_bits(state);
}

static double next_uniform(void *state)
{
    return (double)(next_bits(state) >> 11) * 0x1p-53;
}

static const gsl_rng_type splitmix = {
    .name = "splitmix64", .max = ULONG_MAX, .get = next_integer, .get_double = next_uniform};

void ro_workspace_seed(ro_workspace *w, uint64_t seed)
{
    w->rng_state = mix(seed);
}

void ro_random_normal(ro_workspace *w, size_t count, double *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = gsl_ran_gaussian_ziggurat(&w->rng, 1);
}

double ro_random_uniform(ro_workspace *w)
{
    return next_uniform(&w->rng_state);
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
    (*w)->rng = (gsl_rng){&splitmix, &(*w)->rng_state};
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
    ro_team_destroy(w->team);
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

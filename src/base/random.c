#include "base/random.h"

#include <limits.h>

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

gsl_rng ro_random_generator(uint64_t *state)
{
    return (gsl_rng){&splitmix, state};
}

uint64_t ro_random_state(uint64_t seed)
{
    return mix(seed);
}

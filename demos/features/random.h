#ifndef FEATURES_RANDOM_H
#define FEATURES_RANDOM_H

#include <gsl/gsl_rng.h>

/* A Mersenne twister, whose numbers NumPy's RandomState gives too. Free it with gsl_rng_free. */
static inline gsl_rng *seeded_random(size_t seed)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, seed);
    return random;
}

#endif

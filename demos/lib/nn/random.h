#ifndef DEMOS_NN_RANDOM_H
#define DEMOS_NN_RANDOM_H

#include <gsl/gsl_rng.h>

/* In our own memory, since gsl_rng_alloc aborts when it fails. */
typedef struct {
    gsl_rng generator;
    unsigned long state[624 + 1]; /* the words, and the place among them */
} twister;

static inline gsl_rng *seed_twister(twister *t, size_t seed)
{
    t->generator = (gsl_rng){gsl_rng_mt19937, t->state};
    gsl_rng_set(&t->generator, seed);
    return &t->generator;
}

/* A Mersenne twister, whose numbers NumPy's RandomState gives too. It lasts to the end of the
 * caller's block. */
#define SEEDED_RANDOM(seed) seed_twister(&(twister){0}, seed)

#endif

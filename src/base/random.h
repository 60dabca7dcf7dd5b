/* Streams of random numbers, for GSL's distributions. */
#ifndef RO_BASE_RANDOM_H
#define RO_BASE_RANDOM_H

#include <gsl/gsl_rng.h>
#include <stdint.h>

/* A generator over the caller's state, which is the whole of the stream's position. */
gsl_rng ro_random_generator(uint64_t *state);

/* The state at which a seed's stream begins. */
uint64_t ro_random_state(uint64_t seed);

#endif

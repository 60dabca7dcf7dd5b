#include "pca/example.h"

#include <math.h>
#include <stdlib.h>

enum { COUNT = 3000, SIDE = 16, SPOTS = 3 };
static const double NOISE = 0.1;

/* Adds a round spot of random place, size and brightness. */
static void add_spot(unsigned short state[3], double *image)
{
    const double x = SIDE * erand48(state), y = SIDE * (0.15 + 0.7 * erand48(state));
    const double radius = 1.5 + 2 * erand48(state), brightness = 0.5 + erand48(state);
    double across[SIDE];
    for (size_t j = 0; j < SIDE; j++)
        across[j] = exp(-pow(((double)j + 0.5 - x) / radius, 2) / 2);
    for (size_t i = 0; i < SIDE; i++) {
        const double down = brightness * exp(-pow(((double)i + 0.5 - y) / radius, 2) / 2);
        for (size_t j = 0; j < SIDE; j++)
            image[i * SIDE + j] += down * across[j];
    }
}

/* Noisy images of a few spots, whose principal axes are waves of rising frequency. */
ro_status make_example(array *a)
{
    *a = (array){.rank = 3, .shape = {COUNT, SIDE, SIDE}};
    TRY(array_allocate(a));
    unsigned short state[3] = {1, 2, 3};
    const size_t size = array_sample_size(a);
    for (double *image = a->values; image < a->values + COUNT * size; image += size) {
        for (size_t i = 0; i < size; i++)
            image[i] = NOISE * (2 * erand48(state) - 1);
        for (size_t spot = 0; spot < SPOTS; spot++)
            add_spot(state, image);
    }
    return RO_OK;
}

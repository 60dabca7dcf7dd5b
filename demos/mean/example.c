#include "mean/example.h"

enum { COUNT = 2000, N = 8, SIZE = N * N, GROUPS = 4 };
static const double GROUP_DISTANCE = 4, SAMPLE_DISTANCE = 3;

/* y = a point in a random direction from x. */
static ro_status wander(const ro_manifold *m, uint64_t seed, const double *x, double distance,
                        double *y)
{
    double u[SIZE];
    TRY(ro_random_tangent(m, seed, x, u));
    for (size_t i = 0; i < SIZE; i++)
        u[i] *= distance;
    return ro_exp(m, x, u, y);
}

/* Covariances in a few far-apart groups, as from the conditions of an experiment. */
static ro_status scatter(const ro_manifold *m, double *matrices)
{
    double centre[SIZE], groups[GROUPS][SIZE];
    TRY(ro_random_point(m, COUNT + GROUPS + 1, centre));
    for (size_t g = 0; g < GROUPS; g++)
        TRY(wander(m, COUNT + g + 1, centre, GROUP_DISTANCE, groups[g]));
    for (size_t i = 0; i < COUNT; i++)
        TRY(wander(m, i + 1, groups[i % GROUPS], SAMPLE_DISTANCE, matrices + i * SIZE));
    return RO_OK;
}

ro_status make_example(array *a)
{
    *a = (array){.rank = 3, .shape = {COUNT, N, N}};
    TRY(array_allocate(a));
    ro_manifold *m;
    TRY(ro_spd_create(&m, N, NULL));
    const ro_status status = scatter(m, a->values);
    ro_manifold_destroy(m);
    return status;
}

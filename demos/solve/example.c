/* Independent component analysis: X undoes the turn that has mixed three heavy-tailed signals. */
#include "solve/example.h"

#include <math.h>

enum { COUNT = 5000, SIGNALS = 3 };

static const double turn[SIGNALS][SIGNALS] = {
    {0.36, 0.48, -0.8}, {-0.8, 0.6, 0}, {0.48, 0.64, 0.6}};

/* Laplace's distribution, by its quantiles at a sequence that fills the cube evenly. */
static double signal_at(size_t sample, size_t signal)
{
    static const double primes[SIGNALS] = {2, 3, 5};
    const double u = fmod((double)(sample + 1) * sqrt(primes[signal]), 1) - 0.5;
    return copysign(log(1 - 2 * fabs(u)), u);
}

ro_status make_example(arguments *a, data_set *data)
{
    a->minimize = "mean(log(cosh(A @ X)))";
    a->unknowns = (flag_list){1, {"X=rotations:3"}};
    a->terms = "A";
    note("with no formula, it separates three mixed signals, as with --minimize '%s' --var %s "
         "--terms A",
         a->minimize, a->unknowns.items[0]);
    datum *d = &data->items[data->count++];
    *d = (datum){"A", {.rank = 2, .shape = {COUNT, SIGNALS}}, NULL};
    array_choose_shard(&d->array, &a->job.request);
    TRY(array_allocate(&d->array));
    for (size_t e = 0; e < d->array.shape[0] * SIGNALS; e++) {
        d->array.values[e] = 0;
        for (size_t k = 0; k < SIGNALS; k++)
            d->array.values[e] += signal_at(d->array.first + e / SIGNALS, k) * turn[e % SIGNALS][k];
    }
    return RO_OK;
}

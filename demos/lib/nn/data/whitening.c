#include "nn/data/whitening.h"

#include "cli/memory.h"
#include "nn/products.h"

#include <math.h>
#include <riemopt/covariance.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOCAL_SAMPLES = 50000,
    SPREAD_SAMPLES = 256,
    LEAST_GROUP = 8 /* the mean of fewer matrices would take their classes' differences with it */
};

ro_status principal_axes(size_t count, size_t length, const double *rows, size_t rank, float *axes,
                         float *centre)
{
    double *found = NULL;
    TRY(resize_numbers(&found, (rank + 1) * length));
    double *mean = found + rank * length;
    ro_status status = ro_pca(count, length, rows, rank, NULL, found, mean, NULL, NULL);
    if (status == RO_NOT_CONVERGED) /* the last axes are nearly tied, so any of them will do */
        status = RO_OK;
    if (status == RO_OK)
        round_to_floats(rank * length, found, axes);
    if (status == RO_OK && centre)
        round_to_floats(length, mean, centre);
    free(found);
    return blame("PCA", status);
}

static ro_status sample_locations(dataset *d, size_t count, const size_t *chosen, size_t most,
                                  float *maps, double *rows)
{
    const size_t channels = d->shape.channels, cells = sample_floats(d) / channels;
    for (size_t k = 0, taken = 0; k < count; k++) {
        TRY(dataset_fetch(d, 1, chosen ? chosen + k : &k, maps));
        for (size_t cell = 0; cell < cells; cell++) {
            if ((k * cells + cell + 1) * most / (count * cells) == taken)
                continue;
            for (size_t c = 0; c < channels; c++)
                rows[taken * channels + c] = maps[c * cells + cell];
            taken++;
        }
    }
    return RO_OK;
}

ro_status local_axes(dataset *d, size_t count, const size_t *chosen, size_t rank, float *axes,
                     float *centre)
{
    const size_t channels = d->shape.channels;
    const size_t most = size_min(count * sample_floats(d) / channels, LOCAL_SAMPLES);
    float *maps = NULL;
    double *rows = NULL;
    ro_status status = allocate_floats(&maps, 1, sample_floats(d));
    if (status == RO_OK)
        status = resize_numbers(&rows, most * channels);
    if (status == RO_OK)
        status = sample_locations(d, count, chosen, most, maps, rows);
    if (status == RO_OK)
        status = principal_axes(most, channels, rows, rank, axes, centre);
    free(maps);
    free(rows);
    return status;
}

static float *matrix_of(const dataset *d, size_t index)
{
    return d->values + d->samples[index].row * sample_floats(d);
}

/* The eigenvalues of the mean are raised to a share of their average. Along a direction that no
 * sample uses, as with average-referenced EEG, whitening then does not lift the rounding of float32
 * over the floor of a later logarithm. */
static ro_status inverse_root_of_mean(const dataset *d, size_t count, const size_t *chosen,
                                      double *mean)
{
    const double least_share = 1e-3;
    const size_t n = d->shape.channels;
    memset(mean, 0, n * n * sizeof *mean);
    for (size_t k = 0; k < count; k++) {
        const float *matrix = matrix_of(d, chosen[k]);
        for (size_t i = 0; i < n * n; i++)
            mean[i] += (double)matrix[i] / (double)count;
    }
    double trace = 0;
    for (size_t i = 0; i < n; i++)
        trace += mean[i * (n + 1)];
    if (!(trace > 0))
        return FAIL(RO_BAD_ARGUMENT, "the mean of the matrices is zero");
    TRY(ro_spd_rectify(n, mean, least_share * trace / (double)n, mean));
    return ro_spd_powm(n, mean, -0.5, mean);
}

ro_status whitening_matrix(const dataset *d, size_t count, const size_t *chosen, float *out)
{
    double *root = NULL;
    TRY(resize_numbers(&root, sample_floats(d)));
    const ro_status status = inverse_root_of_mean(d, count, chosen, root);
    if (status == RO_OK)
        round_to_floats(sample_floats(d), root, out);
    free(root);
    return status;
}

static ro_status whiten_sample(const dataset *d, size_t index, const double *root, double *out)
{
    const size_t n = d->shape.channels;
    const float *matrix = matrix_of(d, index);
    for (size_t i = 0; i < n * n; i++)
        out[i] = matrix[i];
    return ro_covariance_transform(n, false, 1, out, n, root, out);
}

/* Less their mean. `room` holds three matrices. */
static ro_status whitened_logarithms(const dataset *d, size_t count, const size_t *chosen,
                                     double *room, float *rows)
{
    const double least_eigenvalue = 1e-4; /* as in the layer logm */
    const size_t n = d->shape.channels, length = n * n;
    double *root = room, *x = root + length, *mean = memset(x + length, 0, length * sizeof *mean);
    TRY(inverse_root_of_mean(d, count, chosen, root));
    for (size_t k = 0; k < count; k++) {
        TRY(whiten_sample(d, chosen[k], root, x));
        TRY(ro_spd_rectify(n, x, least_eigenvalue, x));
        TRY(ro_spd_logm(n, x, x));
        round_to_floats(length, x, rows + k * length);
        for (size_t i = 0; i < length; i++)
            mean[i] += x[i] / (double)count;
    }
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < length; i++)
            rows[k * length + i] -= (float)mean[i];
    return RO_OK;
}

/* For independent centred x and y, E <x, x> = tr S and E <x, y>^2 = tr(S^2). */
static double dimension_from_gram(size_t count, const float *products)
{
    double own = 0, across = 0;
    for (size_t i = 0; i < count; i++) {
        own += products[i * (count + 1)] / (double)count;
        for (size_t j = i + 1; j < count; j++)
            across += 2 * pow(products[i * count + j], 2) / (double)(count * (count - 1));
    }
    return own * own / across;
}

ro_status effective_dimension(const dataset *d, double *dimension)
{
    const size_t count = size_min(d->count, SPREAD_SAMPLES), length = sample_floats(d);
    size_t chosen[SPREAD_SAMPLES];
    for (size_t k = 0; k < count; k++)
        chosen[k] = k * d->count / count;
    double *room = NULL;
    float *rows = NULL;
    ro_status status = resize_numbers(&room, 3 * length);
    if (status == RO_OK)
        status = allocate_floats(&rows, count, length + count);
    if (status == RO_OK)
        status = whitened_logarithms(d, count, chosen, room, rows);
    if (status == RO_OK) {
        gram(count, length, 1, rows, rows + count * length);
        *dimension = dimension_from_gram(count, rows + count * length);
    }
    free(room);
    free(rows);
    return status;
}

/* `room` holds two matrices. */
static ro_status recentre(dataset *d, size_t count, const size_t *members, double *room)
{
    const size_t n = d->shape.channels;
    if (count < LEAST_GROUP)
        return FAIL(RO_BAD_ARGUMENT, "it has %zu matrices, and recentring needs %d", count,
                    LEAST_GROUP);
    double *root = room, *wide = room + n * n;
    TRY(inverse_root_of_mean(d, count, members, root));
    for (size_t k = 0; k < count; k++) {
        TRY(whiten_sample(d, members[k], root, wide));
        round_to_floats(n * n, wide, matrix_of(d, members[k]));
    }
    return RO_OK;
}

ro_status recentre_groups(dataset *d, const size_t *groups, const text_list *names)
{
    size_t *members = NULL;
    double *room = NULL;
    ro_status status = resize_block((void **)&members, d->count, sizeof *members);
    if (status == RO_OK)
        status = resize_numbers(&room, 2 * sample_floats(d));
    for (size_t g = 0; status == RO_OK && g < (groups ? names->count : 1); g++) {
        size_t count = 0;
        for (size_t i = 0; i < d->count; i++)
            if (!groups || groups[i] == g)
                members[count++] = i;
        status = recentre(d, count, members, room);
        if (status != RO_OK)
            status = FAIL(status, "the group '%s': %s", groups ? names->items[g] : "all",
                          ro_last_error());
    }
    free(members);
    free(room);
    return status;
}

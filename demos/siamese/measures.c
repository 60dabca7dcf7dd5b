#include "siamese/measures.h"

#include "cli/memory.h"
#include "cli/parallel.h"
#include "nn/products.h"
#include "nn/random.h"
#include "retrieval/ranking.h"

#include <gsl/gsl_sort_ulong.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RESTARTS = 10, MOST_ROUNDS = 100 };

typedef struct {
    const labelled *set;
    match *matches; /* a ranking for each thread */
    ranking_score *scores;
    size_t *clusters; /* for each restart */
    double costs[RESTARTS];
} job;

static ro_status score_sample(size_t i, void *context)
{
    const job *j = context;
    const labelled *s = j->set;
    const gallery g = {s->count, s->length, s->vectors, NULL, s->labels};
    match *matches = j->matches + thread_number() * s->count;
    rank_gallery(&g, s->vectors + i * s->length, matches);
    j->scores[i] = score_ranking(&g, matches, s->labels[i], i, NULL);
    return RO_OK;
}

/* Gives centre k the samples that are nearer to it than to any before. Returns the total cost. */
static double claim(const labelled *s, const float *centres, size_t k, float *costs,
                    size_t *clusters)
{
    double total = 0;
    for (size_t i = 0; i < s->count; i++) {
        const float cost =
            squared_distance(s->length, s->vectors + i * s->length, centres + k * s->length);
        if (k == 0 || cost < costs[i]) {
            costs[i] = cost;
            clusters[i] = k;
        }
        total += costs[i];
    }
    return total;
}

/* k-means++: each centre is a sample, drawn in proportion to its cost so far. */
static double seed_centres(const labelled *s, size_t seed, float *centres, float *costs,
                           size_t *clusters)
{
    gsl_rng *random = SEEDED_RANDOM(seed);
    double total = 0;
    for (size_t k = 0; k < s->classes; k++) {
        size_t i = k ? 0 : gsl_rng_uniform_int(random, s->count);
        double left = total * gsl_rng_uniform(random);
        while (k && i + 1 < s->count && (left -= costs[i]) > 0)
            i++;
        memcpy(centres + k * s->length, s->vectors + i * s->length, s->length * sizeof(float));
        total = claim(s, centres, k, costs, clusters);
    }
    return total;
}

/* Running means, so that an empty cluster keeps its centre. */
static void move_centres(const labelled *s, const size_t *clusters, float *sizes, float *centres)
{
    memset(sizes, 0, s->classes * sizeof(float));
    for (size_t i = 0; i < s->count; i++) {
        float *centre = centres + clusters[i] * s->length;
        const float share = 1 / ++sizes[clusters[i]];
#pragma omp simd
        for (size_t j = 0; j < s->length; j++)
            centre[j] += share * (s->vectors[i * s->length + j] - centre[j]);
    }
}

static ro_status k_means(size_t restart, void *context)
{
    job *j = context;
    const labelled *s = j->set;
    size_t *clusters = j->clusters + restart * s->count;
    float *centres;
    TRY(allocate_floats(&centres, 1, s->classes * (s->length + 1) + s->count));
    float *sizes = centres + s->classes * s->length, *costs = sizes + s->classes;
    double cost = seed_centres(s, restart + 1, centres, costs, clusters), before = INFINITY;
    for (size_t round = 0; round < MOST_ROUNDS && cost < before * (1 - 1e-5); round++) {
        before = cost;
        move_centres(s, clusters, sizes, centres);
        for (size_t k = 0; k < s->classes; k++)
            cost = claim(s, centres, k, costs, clusters);
    }
    j->costs[restart] = cost;
    free(centres);
    return RO_OK;
}

/* Of the values u a + v b. */
static double entropy(size_t count, size_t u, const size_t *a, size_t v, const size_t *b,
                      unsigned long *keys)
{
    for (size_t i = 0; i < count; i++)
        keys[i] = u * a[i] + v * b[i];
    gsl_sort_ulong(keys, 1, count);
    double sum = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end] == keys[first])
            end++;
        const double share = (double)(end - first) / (double)count;
        sum -= share * log(share);
    }
    return sum;
}

ro_status mutual_information(size_t count, size_t classes, const size_t *a, const size_t *b,
                             double *nmi)
{
    unsigned long *keys = NULL;
    TRY(resize_block((void **)&keys, count, sizeof *keys));
    const double apart = entropy(count, 1, a, 0, b, keys) + entropy(count, 0, a, 1, b, keys);
    *nmi = apart > 0 ? 2 * (1 - entropy(count, classes, a, 1, b, keys) / apart) : 1;
    free(keys);
    return RO_OK;
}

static ro_status measure_in(job *j, bool clustering, measures *m)
{
    const size_t count = j->set->count;
    TRY(resize_block((void **)&j->matches, threads_count() * count, sizeof(match)));
    TRY(resize_block((void **)&j->scores, count, sizeof(ranking_score)));
    TRY(resize_block((void **)&j->clusters, RESTARTS * count, sizeof(size_t)));
    TRY(parallel_for(count, score_sample, j));
    for (size_t k = 0; k < RECALLS; k++)
        m->recalls[k] = recall_at((size_t)1 << k, count, j->scores);
    m->precision = mean_average_precision(count, j->scores);
    if (!clustering)
        return RO_OK;
    TRY(parallel_for(RESTARTS, k_means, j));
    const size_t *best = j->clusters + gsl_stats_min_index(j->costs, 1, RESTARTS) * count;
    return mutual_information(count, j->set->classes, j->set->labels, best, &m->nmi);
}

ro_status measure(const labelled *set, bool clustering, measures *m)
{
    job j = {.set = set};
    const ro_status status = measure_in(&j, clustering, m);
    free(j.matches);
    free(j.scores);
    free(j.clusters);
    return status;
}

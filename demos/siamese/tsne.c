#include "siamese/tsne.h"

#include "cli/memory.h"
#include "cli/parallel.h"
#include "io/plot.h"
#include "nn/products.h"
#include "nn/random.h"
#include "retrieval/ranking.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PERPLEXITY = 30, STEPS = 500, EARLY_STEPS = 150, EXAGGERATION = 12, MOST_POINTS = 1500 };

/* Row i of p becomes exp(-beta d^2) / sum, with beta bisected to give the perplexity. */
static void neighbours(const labelled *s, size_t i, float *distances, float *p)
{
    const double wanted = log(fmin(PERPLEXITY, (double)s->count / 3));
    float nearest = INFINITY;
    for (size_t j = 0; j < s->count; j++) {
        distances[j] =
            squared_distance(s->length, s->vectors + i * s->length, s->vectors + j * s->length);
        nearest = j == i ? nearest : fminf(nearest, distances[j]);
    }
    float low = -10, high = 20, sum = 1; /* log(beta), for vectors of length 1 */
    for (int round = 0; round < 12; round++) {
        const float middle = (low + high) / 2, beta = expf(middle);
        float energy = sum = 0;
        for (size_t j = 0; j < s->count; j++) {
            const float exponent = beta * (distances[j] - nearest);
            sum += p[j] = j == i || exponent > 30 ? 0 : expf(-exponent);
            energy += p[j] * exponent;
        }
        *(logf(sum) + energy / sum > wanted ? &low : &high) = middle;
    }
    for (size_t j = 0; j < s->count; j++)
        p[j] /= sum;
}

/* With w = 1 / (1 + |y_i - y_j|^2): the sums over j of p w (y_i - y_j), which pull, and of
 * w^2 (y_i - y_j), which push. Returns the sum of w over i != j. */
VECTORIZED static float forces(size_t n, const float *p, const float *places, float *pull,
                               float *push)
{
    const float *x = places, *y = places + n;
    float total = 0;
    for (size_t i = 0; i < n; i++, p += n) {
        float pull_x = 0, pull_y = 0, push_x = 0, push_y = 0, sum = 0;
#pragma omp simd reduction(+ : pull_x, pull_y, push_x, push_y, sum)
        for (size_t j = 0; j < n; j++) {
            const float dx = x[i] - x[j], dy = y[i] - y[j], w = 1 / (1 + dx * dx + dy * dy);
            pull_x += p[j] * w * dx;
            pull_y += p[j] * w * dy;
            push_x += w * w * dx;
            push_y += w * w * dy;
            sum += w;
        }
        pull[i] = pull_x, pull[n + i] = pull_y, push[i] = push_x, push[n + i] = push_y;
        total += sum - 1;
    }
    return total;
}

ro_status tsne(const labelled *set, float *places)
{
    const size_t n = set->count;
    float *p;
    TRY(allocate_floats(&p, n + 6, n));
    float *pull = p + n * n, *push = pull + 2 * n, *velocity = push + 2 * n;
    for (size_t i = 0; i < n; i++)
        neighbours(set, i, pull, p + i * n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            p[i * n + j] = p[j * n + i] = (p[i * n + j] + p[j * n + i]) / (float)(2 * n);
    gsl_rng *random = SEEDED_RANDOM(1);
    for (size_t i = 0; i < 2 * n; i++)
        places[i] = (float)gsl_ran_gaussian(random, 1e-4);
    for (size_t step = 0; step < STEPS; step++) {
        const float boost = step < EARLY_STEPS ? EXAGGERATION : 1, rate = (float)n / boost;
        const float total = forces(n, p, places, pull, push);
        for (size_t i = 0; i < 2 * n; i++)
            places[i] += velocity[i] =
                0.8F * velocity[i] - rate * (boost * pull[i] - push[i] / total);
    }
    free(p);
    return RO_OK;
}

typedef struct {
    const labelled *sets;
    size_t count;
    float *places; /* of both sets */
} picture_job;

/* The points are spread evenly over the set. */
static size_t sample_of(const picture_job *j, size_t point)
{
    return point * j->sets->count / j->count;
}

static ro_status place_set(size_t k, void *context)
{
    const picture_job *j = context;
    labelled part = j->sets[k];
    part.count = j->count;
    TRY(allocate_floats(&part.vectors, part.count, part.length));
    for (size_t i = 0; i < part.count; i++)
        memcpy(part.vectors + i * part.length, j->sets[k].vectors + sample_of(j, i) * part.length,
               part.length * sizeof(float));
    const ro_status status = tsne(&part, j->places + 2 * k * j->count);
    free(part.vectors);
    return status;
}

static ro_status draw(const char *picture, const picture_job *j, const char *const titles[2],
                      char *const *names)
{
    enum { MOST_NAMED = 20, KEY_WIDTH = 160, SIDE = 560 };
    const size_t n = j->count, classes = j->sets->classes;
    plot p;
    TRY(plot_open(&p, picture, 2 * SIDE + KEY_WIDTH, SIDE));
    for (size_t i = 0; i < n; i++)
        fprintf(p.data.file, "%zu %g %g %g %g\n", j->sets->labels[sample_of(j, i)], j->places[i],
                j->places[n + i], j->places[2 * n + i], j->places[3 * n + i]);
    FILE *script = p.script.file;
    fputs("unset tics\nunset grid\nset border 15\nunset key\n"
          "set offsets graph 0.03, graph 0.03, graph 0.03, graph 0.03\n"
          "set multiplot layout 1,2 margins 0.01,0.87,0.02,0.92 spacing 0.01\n",
          script);
    for (size_t k = 0; k < 2; k++) {
        if (k == 1 && classes <= MOST_NAMED)
            fputs("set key at screen 0.875,0.92 left top Left reverse samplen 1\n", script);
        fprintf(script, "set title '%s'\nplot", titles[k]);
        for (size_t c = 0; c < classes; c++) {
            fprintf(script,
                    "%s \\\n  data using %zu:($1 == %zu ? $%zu : NaN) with points linetype %zu "
                    "pointtype %zu pointsize 0.6 title ",
                    c ? "," : "", 2 + 2 * k, c, 3 + 2 * k, c % 14 + 1, 7 + 2 * (c / 14 % 4));
            plot_quote(script, names[c]);
        }
        fputc('\n', script);
    }
    fputs("unset multiplot\n", script);
    return plot_close(&p);
}

ro_status plot_tsne(const char *picture, const labelled sets[2], const char *const titles[2],
                    char *const *names)
{
    picture_job j = {sets, size_min(sets->count, MOST_POINTS), NULL};
    TRY(allocate_floats(&j.places, 4, j.count));
    ro_status status = parallel_for(2, place_set, &j);
    if (status == RO_OK)
        status = draw(picture, &j, titles, names);
    free(j.places);
    return status;
}

/* What a run needs before its first step. */
#include "cli/memory.h"
#include "cli/parallel.h"
#include "nn/random.h"
#include "spdnet/trainer.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

/* Shuffles the samples, and holds out the first of each class in that order. */
static ro_status hold_out(trainer *t, gsl_rng *random)
{
    const dataset *d = t->data;
    size_t *quota = calloc(d->classes.count, sizeof *quota), present = 0, held = 0;
    if (!quota)
        return FAIL_MEMORY();
    for (size_t i = 0; i < d->count; i++) {
        present += quota[d->samples[i].label]++ == 0;
        t->order[i] = i;
    }
    for (size_t k = 0; k < d->classes.count; k++)
        quota[k] = (size_t)(t->recipe.validation * (double)quota[k] + 1e-9);
    gsl_ran_shuffle(random, t->order, d->count, sizeof(size_t));
    for (size_t i = 0; i < d->count; i++) {
        size_t *left = &quota[d->samples[t->order[i]].label];
        t->split[*left ? d->count - ++held : t->training++] = t->order[i];
        *left -= *left > 0;
    }
    free(quota);
    return present > 1 ? RO_OK : FAIL(RO_BAD_ARGUMENT, "training needs at least two classes");
}

static ro_status whiten(const trainer *t, const layer *l)
{
    const size_t floats = extent_floats(l->in);
    double *mean = calloc(floats, sizeof *mean);
    if (!mean)
        return FAIL_MEMORY();
    for (size_t k = 0; k < t->training; k++) {
        const float *matrix = t->data->values + t->data->samples[t->split[k]].row * floats;
        for (size_t i = 0; i < floats; i++)
            mean[i] += ((double)matrix[i] + matrix[i % l->in.rows * l->in.rows + i / l->in.rows]) /
                       (double)(2 * t->training);
    }
    const ro_status status = whiten_by(l, mean);
    free(mean);
    return status;
}

ro_status trainer_start(trainer *t)
{
    const size_t count = t->data->count;
    const chain *layers = &t->model->head.layers;
    TRY(resize_block((void **)&t->split, 3 * count, sizeof(size_t)));
    t->order = t->split + count;
    t->labels = t->order + count;
    gsl_rng *random = SEEDED_RANDOM(t->recipe.seed);
    TRY(hold_out(t, random));
    TRY(chain_initialize(layers, random));
    if (t->recipe.batch > t->training)
        t->recipe.batch = t->training;
    t->at = (position){.shards = size_min(threads_count(), t->recipe.batch), .best = INFINITY};
    t->optimizer.settings = t->recipe.optimizer;
    return layers->layers[0].type == &whiten_layer ? whiten(t, &layers->layers[0]) : RO_OK;
}

ro_status trainer_enter_stage(trainer *t)
{
    model *m = t->model;
    optimizer_free(&t->optimizer);
    TRY(head_reserve(&m->head, t->recipe.batch, t->at.shards, true));
    TRY(optimizer_add(&t->optimizer, m->head.layers.parameters,
                      t->at.stage == STAGE_HEAD ? t->recipe.layer_share : 1));
    TRY(optimizer_add(&t->optimizer, m->head.top.parameters, 1));
    if (t->at.stage == STAGE_HEAD)
        return RO_OK;
    TRY(allocate_floats(&t->dmaps, t->recipe.batch, sample_floats(t->data)));
    TRY(extractor_start_training(&m->source, t->at.shards));
    return optimizer_add(&t->optimizer, m->source.net.parameters, 1);
}

void trainer_free(trainer *t)
{
    optimizer_free(&t->optimizer);
    free(t->history);
    free(t->split);
    free(t->dmaps);
}

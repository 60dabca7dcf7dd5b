/* What a run needs before its first step. */
#include "cli/memory.h"
#include "cli/parallel.h"
#include "nn/data/whitening.h"
#include "nn/random.h"
#include "spdnet/trainer.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Turns the classes' sizes into the numbers that they hold out. A few samples, or those of a few
 * classes, would measure nothing, and yet steer the training. */
static void choose_quotas(const recipe *r, size_t classes, size_t present, size_t *quota)
{
    size_t held = 0, lenders = 0;
    for (size_t k = 0; k < classes; k++) {
        held += quota[k] = (size_t)(r->validation * (double)quota[k] + 1e-9);
        lenders += quota[k] > 0;
    }
    if (held == 0 || r->least_held_out == 0 || (held >= r->least_held_out && 2 * lenders > present))
        return;
    note("holding out nothing, as %zu samples of %zu classes would be too few to steer by", held,
         lenders);
    memset(quota, 0, classes * sizeof *quota);
}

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
    choose_quotas(&t->recipe, d->classes.count, present, quota);
    gsl_ran_shuffle(random, t->order, d->count, sizeof(size_t));
    for (size_t i = 0; i < d->count; i++) {
        size_t *left = &quota[d->samples[t->order[i]].label];
        t->split[*left ? d->count - ++held : t->training++] = t->order[i];
        *left -= *left > 0;
    }
    free(quota);
    return present > 1 ? RO_OK : FAIL(RO_BAD_ARGUMENT, "training needs at least two classes");
}

static ro_status fit_first_layer(const trainer *t, const layer *l)
{
    if (l->type == &whiten_layer)
        return whitening_matrix(t->data, t->training, t->split, l->weight->values);
    if (l->type == &pca_layer)
        return local_axes(t->data, t->training, t->split, l->out.rows, l->weight->values, NULL);
    return RO_OK;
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
    return fit_first_layer(t, &layers->layers[0]);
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
        return head_remember(&m->head, t->data->count);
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

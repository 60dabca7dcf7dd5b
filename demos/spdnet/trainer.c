#include "spdnet/trainer.h"

#include "cli/interrupt.h"
#include "cli/memory.h"
#include "cli/parallel.h"
#include "cli/progress.h"
#include "nn/random.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

enum {
    CALIBRATION_SAMPLES = 128, /* for each epoch's validation; the final model gets all */
    PLATEAU_STEPS = 20,        /* the shortest, however small an epoch is */
    CHECKPOINT_SECONDS = 300
};
static const double least_gain = 0.01; /* in the mean loss */

void tally_add(tally *sum, const classifier *top, const size_t *labels, size_t *confusion)
{
    for (size_t i = 0; i < top->count; i++) {
        const size_t choice = classifier_choice(top, i);
        sum->count++;
        sum->loss += classifier_loss(top, i, labels[i]);
        sum->right += choice == labels[i];
        if (confusion)
            confusion[labels[i] * top->classes + choice]++;
    }
}

static ro_status run_batch(trainer *t, size_t count, const size_t *chosen, bool training)
{
    for (size_t i = 0; i < count; i++)
        t->labels[i] = t->data->samples[chosen[i]].label;
    head *h = &t->model->head;
    h->samples = chosen;
    if (!head_knows(h, count))
        TRY(dataset_fetch(t->data, count, chosen, h->inputs));
    return head_forward(h, count, training);
}

/* Gives batch normalization the statistics of the present weights. A running mean would lag behind
 * them, by far when an epoch has few steps. */
static ro_status calibrate(trainer *t, size_t samples)
{
    classifier *top = &t->model->head.top;
    for (size_t first = 0; top->scale && first < samples; first += t->recipe.batch) {
        TRY(run_batch(t, size_min(t->recipe.batch, samples - first), t->split + first, true));
        classifier_calibrate(top, first);
        progress_update((double)first / (double)samples, "calibrating");
    }
    return RO_OK;
}

ro_status trainer_measure(trainer *t, tally *result, size_t *confusion)
{
    const size_t end = t->data->count;
    *result = (tally){0, 0, 0};
    for (size_t first = t->training < end ? t->training : 0; first < end;
         first += t->recipe.batch) {
        TRY(run_batch(t, size_min(t->recipe.batch, end - first), t->split + first, false));
        tally_add(result, &t->model->head.top, t->labels, confusion);
    }
    return RO_OK;
}

typedef struct {
    const trainer *t;
    const size_t *chosen;
    size_t count;
} batch;

/* Runs each image again, so that a thread holds the activations of only one. */
static ro_status backbone_shard(size_t shard, void *context)
{
    const batch *b = context;
    const extractor *source = &b->t->model->source;
    for (size_t i = shard; i < b->count; i += b->t->at.shards) {
        TRY(extractor_read(source, shard, &b->t->data->samples[b->chosen[i]].file, NULL));
        TRY(backbone_backward(source->backbone, shard,
                              b->t->dmaps + i * sample_floats(b->t->data)));
    }
    return RO_OK;
}

static ro_status train_batch(trainer *t, size_t count, const size_t *chosen)
{
    head *h = &t->model->head;
    backbone *whole = t->dmaps ? t->model->source.backbone : NULL;
    TRY(run_batch(t, count, chosen, true));
    tally_add(&t->at.current.training, &h->top, t->labels, NULL);
    TRY(head_backward(h, t->labels, t->dmaps));
    if (whole) {
        TRY(parallel_for(t->at.shards, backbone_shard, &(batch){t, chosen, count}));
        TRY(backbone_collect(whole));
    }
    TRY(optimizer_step(&t->optimizer, t->at.current.rate));
    return whole ? backbone_refresh(whole) : RO_OK;
}

/* The order depends on the seed and the epoch alone, so a checkpoint need not hold it. */
static void shuffle(trainer *t)
{
    gsl_rng *random = SEEDED_RANDOM(t->recipe.seed + 65537 * (t->epochs + 1));
    memcpy(t->order, t->split, t->training * sizeof(size_t));
    gsl_ran_shuffle(random, t->order, t->training, sizeof(size_t));
}

static size_t steps_an_epoch(const trainer *t)
{
    return (t->training + t->recipe.batch - 1) / t->recipe.batch;
}

static ro_status save_if_due(trainer *t)
{
    if (interrupted() || clock_seconds() - t->saved_at > CHECKPOINT_SECONDS)
        TRY(checkpoint_save(t));
    if (!interrupted())
        return RO_OK;
    return FAIL(RO_CANCELLED, "interrupted%s",
                t->checkpoint ? "; the same command with --resume goes on from here" : "");
}

/* The batches are as equal as can be, since a last small one would normalize badly. */
static ro_status train_epoch(trainer *t)
{
    position *at = &t->at;
    const size_t steps = steps_an_epoch(t), resumed = at->step;
    char label[48];
    snprintf(label, sizeof label, "epoch %zu", t->epochs + 1);
    progress_begin(label);
    shuffle(t);
    at->current.rate = t->recipe.rates[at->stage] / pow(10, (double)at->cuts);
    while (at->step < steps) {
        TRY(save_if_due(t));
        const size_t first = at->step * t->training / steps;
        TRY(train_batch(t, (at->step + 1) * t->training / steps - first, t->order + first));
        at->step++;
        progress_update((double)(at->step - resumed) / (double)(steps - resumed), "loss %.3f",
                        at->current.training.loss / at->current.training.count);
    }
    progress_begin(label);
    TRY(calibrate(t, size_min(t->training, CALIBRATION_SAMPLES)));
    return t->training < t->data->count ? trainer_measure(t, &at->current.validation, NULL) : RO_OK;
}

static void report_epoch(const trainer *t, const epoch_record *r)
{
    char held[64] = "";
    if (r->validation.count > 0)
        snprintf(held, sizeof held, "; held out: %.4f, %.1f%%",
                 r->validation.loss / r->validation.count,
                 100 * r->validation.right / r->validation.count);
    progress_erase();
    note("epoch %zu%s, rate %g: loss %.4f, %.1f%% right%s", t->epochs,
         t->at.stage == STAGE_WHOLE ? " (fine-tuning)" : "", r->rate,
         r->training.loss / r->training.count, 100 * r->training.right / r->training.count, held);
}

static double held_out_loss(const trainer *t, size_t epoch)
{
    return t->history[epoch - 1].validation.loss;
}

size_t trainer_best_epoch(const trainer *t)
{
    if (!t->recipe.keeps_best || t->training == t->data->count)
        return 0;
    size_t best = 0;
    for (size_t epoch = 1; epoch <= t->epochs; epoch++)
        if (!best || held_out_loss(t, epoch) < held_out_loss(t, best))
            best = epoch;
    return best;
}

static ro_status keep_weights(const trainer *t)
{
    TRY(parameters_keep(t->model->head.layers.parameters));
    TRY(parameters_keep(t->model->head.top.parameters));
    return parameters_keep(t->model->source.net.parameters);
}

static ro_status return_to_best(const trainer *t)
{
    const size_t best = trainer_best_epoch(t);
    if (best == 0 || best == t->epochs)
        return RO_OK;
    note("going back to epoch %zu, whose held-out loss was the least", best);
    parameters_restore(t->model->head.layers.parameters);
    parameters_restore(t->model->head.top.parameters);
    parameters_restore(t->model->source.net.parameters);
    return t->dmaps ? backbone_refresh(t->model->source.backbone) : RO_OK;
}

static ro_status close_epoch(trainer *t)
{
    position *at = &t->at;
    TRY(resize_block((void **)&t->history, t->epochs + 1, sizeof(epoch_record)));
    t->history[t->epochs++] = at->current;
    report_epoch(t, &at->current);
    if (trainer_best_epoch(t) == t->epochs)
        TRY(keep_weights(t));
    const tally watched =
        at->current.validation.count > 0 ? at->current.validation : at->current.training;
    at->stale++;
    if (watched.loss / watched.count < at->best - least_gain) {
        at->best = watched.loss / watched.count;
        at->stale = 0;
    }
    if (at->stale >= t->recipe.patience && at->stale * steps_an_epoch(t) >= PLATEAU_STEPS) {
        at->cuts++;
        at->stale = 0;
    }
    at->epoch++;
    at->step = 0;
    at->current = (epoch_record){0};
    return checkpoint_save(t);
}

static ro_status run_stage(trainer *t)
{
    while (t->at.epoch < t->recipe.epochs[t->at.stage] && t->at.cuts <= t->recipe.cuts) {
        const ro_status status = train_epoch(t);
        progress_erase();
        if (status == RO_UNDEFINED)
            return FAIL(status, "training diverged, so try a lower rate: %s", ro_last_error());
        TRY(status);
        TRY(close_epoch(t));
    }
    return return_to_best(t);
}

ro_status trainer_run(trainer *t)
{
    t->saved_at = clock_seconds();
    if (t->epochs == 0 && t->at.step == 0) {
        const head *h = &t->model->head;
        TRY(run_batch(t, t->recipe.batch, t->split, true));
        classifier_adapt(&h->top, t->recipe.batch, chain_outputs(&h->layers));
    }
    TRY(run_stage(t));
    if (t->at.stage == STAGE_HEAD && t->recipe.epochs[STAGE_WHOLE] > 0) {
        t->at = (position){.shards = t->at.shards, .stage = STAGE_WHOLE, .best = INFINITY};
        TRY(trainer_enter_stage(t));
        if (trainer_best_epoch(t))
            TRY(keep_weights(t)); /* now the backbone's too */
        TRY(run_stage(t));
    }
    progress_begin("finishing");
    const ro_status status = calibrate(t, t->training);
    progress_erase();
    return status;
}

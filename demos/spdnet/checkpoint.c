/* A checkpoint is a model with more tensors, which docs/spdnet-files.md lists. */
#include "cli/memory.h"
#include "cli/progress.h"
#include "spdnet/trainer.h"

#include <stddef.h>
#include <string.h>
#include <xxhash.h>

enum { VERSION = 2, RECORD_DOUBLES = 7 };
_Static_assert(sizeof(epoch_record) == RECORD_DOUBLES * sizeof(double), "a row of the history");

static const struct {
    const char *name;
    size_t offset;
} counters[] = {{"checkpoint.shards", offsetof(position, shards)},
                {"checkpoint.stage", offsetof(position, stage)},
                {"checkpoint.epoch", offsetof(position, epoch)},
                {"checkpoint.step", offsetof(position, step)},
                {"checkpoint.cuts", offsetof(position, cuts)},
                {"checkpoint.stale", offsetof(position, stale)}};
enum { COUNTERS = sizeof counters / sizeof *counters };

static size_t *counter(position *at, size_t i)
{
    return (size_t *)((char *)at + counters[i].offset);
}

/* The options that must not change within a run. The numbers of epochs may. */
static const char *options_text(const trainer *t, char text[RO_TEXT_SIZE])
{
    const recipe *r = &t->recipe;
    snprintf(text, RO_TEXT_SIZE,
             "--layers %s%s --solver %s --momentum %g --weight-decay %g --rate %g "
             "--layer-share %g --fine-tune-rate %g --batch %zu --validation %g --patience %zu "
             "--seed %zu",
             t->model->head.layers.text, t->model->head.top.scale ? "" : " --no-batch-norm",
             r->optimizer.solver, r->optimizer.momentum, r->optimizer.decay, r->rates[STAGE_HEAD],
             r->layer_share, r->rates[STAGE_WHOLE], r->batch, r->validation, r->patience, r->seed);
    return text;
}

/* An image's key stands for the backbone and the size too. */
static size_t data_fingerprint(const dataset *d)
{
    uint64_t hash =
        d->values ? XXH3_64bits(d->values, d->count * sample_floats(d) * sizeof(float)) : 0;
    for (const sample *s = d->samples; s < d->samples + d->count; s++)
        hash = XXH3_64bits_withSeed((uint64_t[]){s->file.key, s->label}, 16, hash);
    return (size_t)hash;
}

static ro_status save(trainer *t, tensors *file)
{
    char text[RO_TEXT_SIZE];
    TRY(tensors_set_text(file, "options", options_text(t, text)));
    TRY(tensors_set_count(file, "checkpoint.version", VERSION));
    TRY(tensors_set_count(file, "checkpoint.data", data_fingerprint(t->data)));
    TRY(tensors_copy_strings(file, "checkpoint.arguments", t->arguments));
    TRY(tensors_set_count(file, "checkpoint.least_held_out", t->recipe.least_held_out));
    TRY(tensors_set_count(file, "checkpoint.keeps_best", t->recipe.keeps_best));
    TRY(parameters_view_kept(t->model->head.layers.parameters, file, "best."));
    TRY(parameters_view_kept(t->model->head.top.parameters, file, "best."));
    TRY(parameters_view_kept(t->model->source.net.parameters, file, "best.backbone."));
    for (size_t i = 0; i < COUNTERS; i++)
        TRY(tensors_set_count(file, counters[i].name, *counter(&t->at, i)));
    TRY(tensors_view(file, "checkpoint.best", TENSOR_F64, (dimensions){0}, &t->at.best));
    TRY(tensors_view(file, "checkpoint.current", TENSOR_F64, DIMENSIONS(RECORD_DOUBLES),
                     &t->at.current));
    if (t->epochs)
        TRY(tensors_view(file, "checkpoint.history", TENSOR_F64,
                         DIMENSIONS(t->epochs, RECORD_DOUBLES), t->history));
    TRY(optimizer_save(&t->optimizer, file));
    return model_write(t->model, file, t->checkpoint);
}

ro_status checkpoint_save(trainer *t)
{
    tensors file = {0};
    const ro_status status = t->checkpoint ? save(t, &file) : RO_OK;
    tensors_free(&file);
    t->saved_at = clock_seconds();
    return status;
}

/* A run of version 1 held out any number of samples, and kept its last epoch. */
ro_status checkpoint_read_rules(const tensors *file, recipe *r)
{
    size_t version, keeps_best = 0;
    if (!tensors_text(file, "options"))
        return FAIL(RO_BAD_ARGUMENT, "a finished model, and not a checkpoint");
    TRY(tensors_get_count(file, "checkpoint.version", &version));
    if (version > VERSION)
        return FAIL(RO_UNSUPPORTED, "a checkpoint of version %zu, and this release reads up to %d",
                    version, VERSION);
    r->least_held_out = 0;
    if (version > 1) {
        TRY(tensors_get_count(file, "checkpoint.least_held_out", &r->least_held_out));
        TRY(tensors_get_count(file, "checkpoint.keeps_best", &keeps_best));
    }
    r->keeps_best = keeps_best;
    return RO_OK;
}

static ro_status check_same_run(const trainer *t, const tensors *file)
{
    char text[RO_TEXT_SIZE];
    size_t data;
    const char *options = tensors_text(file, "options");
    if (strcmp(options, options_text(t, text)) != 0)
        return FAIL(RO_BAD_ARGUMENT, "its run had other options: %s", options);
    TRY(tensors_get_count(file, "checkpoint.data", &data));
    if (data != data_fingerprint(t->data))
        return FAIL(RO_BAD_ARGUMENT, "its run had other samples, labels, backbone or image size");
    return RO_OK;
}

static ro_status load_position(trainer *t, const tensors *file)
{
    for (size_t i = 0; i < COUNTERS; i++)
        TRY(tensors_get_count(file, counters[i].name, counter(&t->at, i)));
    if (t->at.shards < 1 || t->at.shards > t->recipe.batch ||
        t->at.stage > (t->data->source ? STAGE_WHOLE : STAGE_HEAD))
        return FAIL(RO_BAD_ARGUMENT, "damaged: its position is impossible");
    TRY(tensors_get(file, "checkpoint.best", TENSOR_F64, (dimensions){0}, &t->at.best));
    TRY(tensors_get(file, "checkpoint.current", TENSOR_F64, DIMENSIONS(RECORD_DOUBLES),
                    &t->at.current));
    if (!tensors_find(file, "checkpoint.history"))
        return RO_OK;
    dimensions shape;
    TRY(tensors_shape(file, "checkpoint.history", 2, &shape));
    t->epochs = shape.sizes[0];
    TRY(resize_block((void **)&t->history, t->epochs, sizeof(epoch_record)));
    return tensors_get(file, "checkpoint.history", TENSOR_F64,
                       DIMENSIONS(t->epochs, RECORD_DOUBLES), t->history);
}

ro_status checkpoint_load(trainer *t, const tensors *file)
{
    TRY(check_same_run(t, file));
    TRY(load_position(t, file));
    TRY(model_load_head(t->model, file));
    TRY(parameters_load(t->model->source.net.parameters, file, "backbone."));
    TRY(parameters_load_kept(t->model->head.layers.parameters, file, "best."));
    TRY(parameters_load_kept(t->model->head.top.parameters, file, "best."));
    TRY(parameters_load_kept(t->model->source.net.parameters, file, "best.backbone."));
    TRY(trainer_enter_stage(t));
    return optimizer_load(&t->optimizer, file);
}

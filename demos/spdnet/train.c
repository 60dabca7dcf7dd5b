/* riemopt-spdnet train */
#include "cli/interrupt.h"
#include "io/plot.h"
#include "nn/data/textures.h"
#include "spdnet/commands.h"
#include "spdnet/pictures.h"
#include "spdnet/train_options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    train_options options;
    dataset data;
    model model;
    trainer trainer;
    size_t *confusion;
} job;

static ro_status check_request(const train_options *o)
{
    const char *solver = o->recipe.optimizer.solver;
    if (strcmp(solver, "nag") != 0 && strcmp(solver, "sgd") != 0)
        return FAIL(RO_BAD_OPTION, "--solver is nag or sgd, not '%s'", solver);
    if (!inputs_given(&o->in) && (o->in.backbone || o->in.labels || o->in.groups))
        return FAIL(RO_BAD_OPTION, "give the samples with --images, --features or --matrices");
    if (!o->out && (inputs_given(&o->in) || o->resume))
        return FAIL(RO_BAD_OPTION, "--out is needed, to name the model's file");
    if (o->recipe.epochs[STAGE_WHOLE] && !o->in.images)
        return FAIL(RO_BAD_OPTION, "--fine-tune needs --images");
    if (o->picture)
        TRY(plot_check(o->picture));
    TRY(output_check_distinct(o->picture, o->out));
    return inputs_check_output(&o->in, o->out);
}

static ro_status open_samples(job *j)
{
    const train_options *o = &j->options;
    const ro_status status = inputs_open(&o->in, true, o->out, &j->data, &j->model.source);
    if (status == RO_IO_ERROR && o->resumed.count)
        return FAIL(status, "%s; resume in the folder where the run began, or give its paths anew",
                    ro_last_error());
    return status;
}

static ro_status prepare(job *j)
{
    train_options *o = &j->options;
    dataset *d = &j->data;
    model *m = &j->model;
    if (inputs_given(&o->in)) {
        TRY(open_samples(j));
    } else {
        note("training on generated textures; see --help for your own images");
        TRY(texture_dataset(d, &m->source, 100));
    }
    if (d->classes.count < 2)
        return FAIL(RO_BAD_ARGUMENT, "training needs at least two classes");
    for (size_t k = 0; k < d->classes.count; k++)
        TRY(text_list_add(&m->classes, d->classes.items[k]));
    m->recentred = o->in.groups != NULL;
    TRY(train_options_settle(o, d, m));
    if (d->source)
        TRY(dataset_scan(d, "features", NULL, NULL));
    j->trainer = (trainer){.model = m,
                           .data = d,
                           .recipe = o->recipe,
                           .checkpoint = o->out ? o->checkpoint : NULL,
                           .arguments = &o->arguments};
    TRY(trainer_start(&j->trainer));
    note("%zu samples of %zu classes, %zu of them held out; layers %s; weight decay %.2g", d->count,
         d->classes.count, d->count - j->trainer.training, m->head.layers.text,
         o->recipe.optimizer.decay);
    return RO_OK;
}

/* Moves a checkpoint to the first free name of .old, .old.2, .old.3, ... */
static ro_status set_aside(const char *checkpoint)
{
    char aside[PATH_MAX];
    TRY(path_format(aside, "%s.old", checkpoint));
    for (size_t number = 2; access(aside, F_OK) == 0; number++)
        TRY(path_format(aside, "%s.old.%zu", checkpoint, number));
    if (rename(checkpoint, aside) != 0)
        return FAIL_SYSTEM(aside);
    note("starting afresh without --resume; the earlier checkpoint is now %s", aside);
    return RO_OK;
}

static ro_status start_or_resume(job *j)
{
    train_options *o = &j->options;
    if (o->resumed.count) {
        const ro_status status = checkpoint_load(&j->trainer, &o->resumed);
        tensors_free(&o->resumed);
        return blame(o->checkpoint, status);
    }
    if (o->resume)
        note("there is no %s yet, so training starts from the beginning", o->checkpoint);
    if (o->out && access(o->checkpoint, F_OK) == 0)
        TRY(set_aside(o->checkpoint));
    return trainer_enter_stage(&j->trainer);
}

static ro_status save_model(job *j)
{
    tensors file = {0};
    const ro_status status = model_write(&j->model, &file, j->options.out);
    tensors_free(&file);
    TRY(status);
    unlink(j->options.checkpoint);
    return RO_OK;
}

static ro_status train(job *j)
{
    trainer *t = &j->trainer;
    TRY(check_request(&j->options));
    TRY(prepare(j));
    TRY(start_or_resume(j));
    catch_interrupts();
    TRY(trainer_run(t));
    if (j->options.out)
        TRY(save_model(j));
    const size_t classes = j->model.classes.count;
    if (j->options.picture && !(j->confusion = calloc(classes * classes, sizeof(size_t))))
        return FAIL_MEMORY();
    tally result;
    TRY(trainer_measure(t, &result, j->confusion));
    extractor_done(&j->model.source);
    printf("%s accuracy\t%.4f\n", t->training < j->data.count ? "held-out" : "training",
           result.right / result.count);
    note_broken(&j->data);
    return j->options.picture ? plot_training(j->options.picture, t, j->confusion) : RO_OK;
}

ro_status train_command(int argc, char **argv)
{
    job j = {0};
    ro_status status = train_options_parse(&j.options, argc, argv);
    if (status == RO_OK)
        status = train(&j);
    free(j.confusion);
    trainer_free(&j.trainer);
    model_free(&j.model);
    dataset_free(&j.data);
    train_options_free(&j.options);
    return status;
}

/* riemopt-spdnet train */
#include "cli/interrupt.h"
#include "io/plot.h"
#include "nn/data/textures.h"
#include "spdnet/commands.h"
#include "spdnet/pictures.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LAYERS_FOR_MAPS "conv,rbf,transform,relu,triangle,power,l2"
#define LAYERS_FOR_MATRICES "whiten,transform,logm,triangle"

typedef struct {
    inputs in;
    const char *out, *layers, *picture;
    bool no_batch_norm, resume;
    char checkpoint[PATH_MAX];
    dataset data;
    model model;
    trainer trainer;
    size_t *confusion;
} job;

static ro_status check_request(job *j)
{
    const recipe *r = &j->trainer.recipe;
    if (strcmp(r->optimizer.solver, "nag") != 0 && strcmp(r->optimizer.solver, "sgd") != 0)
        return FAIL(RO_BAD_OPTION, "--solver is nag or sgd, not '%s'", r->optimizer.solver);
    if (!inputs_given(&j->in) && (j->in.backbone || j->in.labels))
        return FAIL(RO_BAD_OPTION, "give the samples with --images, --features or --matrices");
    if (!j->out && (inputs_given(&j->in) || j->resume))
        return FAIL(RO_BAD_OPTION, "--out is needed, to name the model's file");
    if (r->epochs[STAGE_WHOLE] && !j->in.images)
        return FAIL(RO_BAD_OPTION, "--fine-tune needs --images");
    if (j->picture)
        TRY(plot_check(j->picture));
    TRY(output_check_distinct(j->picture, j->out));
    if (!j->out)
        return RO_OK;
    j->trainer.checkpoint = j->checkpoint;
    TRY(path_format(j->checkpoint, "%s.checkpoint", j->out));
    return inputs_check_output(&j->in, j->out);
}

static ro_status prepare(job *j)
{
    dataset *d = &j->data;
    model *m = &j->model;
    if (inputs_given(&j->in)) {
        TRY(inputs_open(&j->in, true, j->out, d, &m->source));
    } else {
        note("training on generated textures; see --help for your own images");
        TRY(texture_dataset(d, &m->source, 100));
    }
    if (d->classes.count < 2)
        return FAIL(RO_BAD_ARGUMENT, "training needs at least two classes");
    for (size_t k = 0; k < d->classes.count; k++)
        TRY(path_list_add(&m->classes, d->classes.items[k]));
    if (j->trainer.recipe.layer_share == 0)
        j->trainer.recipe.layer_share = j->in.matrices ? 0.3 : 0.01;
    if (!j->layers)
        j->layers = j->in.matrices ? LAYERS_FOR_MATRICES : LAYERS_FOR_MAPS;
    TRY(head_create(&m->head, j->layers, input_extent(&j->in, d), d->classes.count,
                    !j->no_batch_norm));
    if (d->source)
        TRY(dataset_scan(d, "features", NULL, NULL));
    TRY(trainer_start(&j->trainer));
    note("%zu samples of %zu classes, %zu of them held out; layers %s", d->count, d->classes.count,
         d->count - j->trainer.training, m->head.layers.text);
    return RO_OK;
}

static ro_status start_or_resume(job *j)
{
    const bool saved = j->out && access(j->checkpoint, F_OK) == 0;
    if (saved && j->resume)
        return checkpoint_load(&j->trainer);
    if (j->resume)
        note("there is no %s yet, so training starts from the beginning", j->checkpoint);
    if (saved) {
        char aside[PATH_MAX];
        TRY(path_format(aside, "%s.old", j->checkpoint));
        if (rename(j->checkpoint, aside) != 0)
            return FAIL_SYSTEM(aside);
        note("starting afresh without --resume; the earlier checkpoint is now %s", aside);
    }
    return trainer_enter_stage(&j->trainer);
}

static ro_status save_model(job *j)
{
    tensors file = {0};
    const ro_status status = model_write(&j->model, &file, j->out);
    tensors_free(&file);
    TRY(status);
    unlink(j->checkpoint);
    return RO_OK;
}

static ro_status train(job *j)
{
    trainer *t = &j->trainer;
    TRY(check_request(j));
    TRY(prepare(j));
    TRY(start_or_resume(j));
    catch_interrupts();
    TRY(trainer_run(t));
    if (j->out)
        TRY(save_model(j));
    const size_t classes = j->model.classes.count;
    if (j->picture && !(j->confusion = calloc(classes * classes, sizeof(size_t))))
        return FAIL_MEMORY();
    tally result;
    TRY(trainer_measure(t, &result, j->confusion));
    extractor_done(&j->model.source);
    printf("%s accuracy\t%.4f\n", t->training < j->data.count ? "held-out" : "training",
           result.right / result.count);
    if (j->data.broken)
        note("%zu images could not be read, and were left out", j->data.broken);
    return j->picture ? plot_training(j->picture, t, j->confusion) : RO_OK;
}

static ro_status parse(job *j, int argc, char **argv)
{
    recipe *r = &j->trainer.recipe;
    const flag flags[] = {
        FLAG_IMAGES(j->in, "the training images, in a folder for each class"),
        FLAG_BACKBONE(j->in),
        FLAG_FEATURES(j->in),
        FLAG_MATRICES(j->in),
        FLAG_LABELS(j->in),
        {"out", "MODEL", "where the model goes", .text = &j->out},
        {"resume", NULL, "go on from MODEL.checkpoint", .on = &j->resume},
        {"plot", "FILE", "draw the curves of loss and accuracy, and the confusion matrix",
         .text = &j->picture},
        FLAG_SIZE(j->in, "224"),
        FLAG_STAGE(j->in, "the last"),
        {"layers", "LIST",
         "the layers before the classifier (default " LAYERS_FOR_MAPS
         "; for matrices " LAYERS_FOR_MATRICES ")",
         .text = &j->layers},
        {"no-batch-norm", NULL, "do not normalize the scores before the softmax",
         .on = &j->no_batch_norm},
        {"epochs", "N", "train the new layers for at most N epochs (default 30)",
         .count = &r->epochs[STAGE_HEAD]},
        {"rate", "R", "the classifier's first learning rate (default 0.1)",
         .real = &r->rates[STAGE_HEAD], .min = 1e-12},
        {"layer-share", "S",
         "the other new layers move at S times that rate (default 0.01; for "
         "matrices 0.3)",
         .real = &r->layer_share, .min = 1e-12},
        {"fine-tune", "N", "then train the backbone too, for at most N epochs (default 0)",
         .count = &r->epochs[STAGE_WHOLE]},
        {"fine-tune-rate", "R", "the first rate of that stage (default 0.001)",
         .real = &r->rates[STAGE_WHOLE], .min = 1e-12},
        {"solver", "NAME", "nag (the default) or sgd", .text = &r->optimizer.solver},
        {"momentum", "M", "of nag (default 0.9)", .real = &r->optimizer.momentum, .max = 0.999},
        {"weight-decay", "D", "of the unconstrained weights (default 0.0005)",
         .real = &r->optimizer.decay},
        {"batch", "N", "samples a step, at most (default 32)", .count = &r->batch, .min = 4},
        {"validation", "SHARE", "hold out this share of each class (default 0.1)",
         .real = &r->validation, .max = 0.9},
        {"patience", "N", "cut the rate to a tenth after N epochs without a gain (default 2)",
         .count = &r->patience, .min = 1},
        {"cuts", "N", "end a stage at the plateau after N cuts (default 1)", .count = &r->cuts},
        {"seed", "N", "of the first weights, the split and the batches (default 1)",
         .count = &r->seed, .max = UINT32_MAX},
        FLAG_CACHE(j->in),
        FLAG_THREADS(j->in),
        {0}};
    const command about = {"train --images DIR --backbone WEIGHTS --out MODEL [OPTION]...",
                           "Trains a classifier. With no samples, it trains on generated textures.",
                           flags, print_layer_help};
    return parse_inputs(&about, argc, argv, false, &j->in);
}

ro_status train_command(int argc, char **argv)
{
    job j = {.in.size = SQUARE(224)};
    j.trainer = (trainer){.model = &j.model,
                          .data = &j.data,
                          .recipe = {.epochs = {30, 0},
                                     .rates = {0.1, 0.001},
                                     .batch = 32,
                                     .seed = 1,
                                     .patience = 2,
                                     .cuts = 1,
                                     .validation = 0.1,
                                     .optimizer = {"nag", 0.9, 0.0005}}};
    TRY(parse(&j, argc, argv));
    const ro_status status = train(&j);
    free(j.confusion);
    trainer_free(&j.trainer);
    model_free(&j.model);
    dataset_free(&j.data);
    return status;
}

#include "spdnet/train_options.h"

#include "nn/data/whitening.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define LAYERS_FOR_IMAGES "covariance,sqrt,transform,triangle,l2"
#define LAYERS_FOR_MAPS "bilinear,sqrt,transform,triangle,l2"
#define LAYERS_OF_THE_PAPER "conv,rbf,transform,relu,triangle,power,l2"
#define LAYERS_FOR_GROUPS "transform,logm,triangle"
#define LAYERS_FOR_MATRICES "whiten," LAYERS_FOR_GROUPS

enum {
    UNSET = -1,
    /* The accuracy of 50 samples has a standard error of 6 points. A user may ask for fewer. */
    LEAST_HELD_OUT = 50,
    LEAST_HELD_OUT_ON_REQUEST = 10
};

#define UNCOUNTED SIZE_MAX

static void set_defaults(train_options *o)
{
    o->layers = o->picture = NULL;
    o->in = (inputs){.size = SQUARE(224)};
    o->recipe = (recipe){.epochs = {UNCOUNTED, 0},
                         .rates = {0.1, 0.001},
                         .layer_share = UNSET,
                         .batch = 32,
                         .seed = 1,
                         .patience = UNCOUNTED,
                         .cuts = UNCOUNTED,
                         .validation = UNSET,
                         .keeps_best = true,
                         .optimizer = {"nag", 0.9, UNSET}};
}

static const flag *train_flags(train_options *o, flag all[MAX_FLAGS + 1])
{
    recipe *r = &o->recipe;
    const flag flags[] = {
        FLAG_IMAGES(o->in, "the training images, in a folder for each class"),
        FLAG_BACKBONE(o->in),
        FLAG_FEATURES(o->in),
        FLAG_MATRICES(o->in),
        FLAG_LABELS(o->in),
        FLAG_GROUPS(o->in),
        FLAG_SIZE(o->in, "224"),
        FLAG_STAGE(o->in, "the last, but a ResNet's third under the default layers"),
        {"layers", "LIST",
         "the layers before the classifier (default " LAYERS_FOR_IMAGES
         "; for --features " LAYERS_FOR_MAPS
         "; either after pca if there are over 256 maps; for --matrices " LAYERS_FOR_MATRICES
         "), or 'paper' for " LAYERS_OF_THE_PAPER,
         .text = &o->layers},
        {"no-batch-norm", NULL, "do not normalize the scores before the softmax",
         .on = &o->no_batch_norm},
        {"epochs", "N", "train the new layers for at most N epochs (default 30; for matrices 60)",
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
        {"weight-decay", "D",
         "of the unconstrained weights (default 0.0005; for matrices up to 0.6, if they are few "
         "and noisy)",
         .real = &r->optimizer.decay},
        {"batch", "N", "samples a step, at most (default 32)", .count = &r->batch, .min = 4},
        {"validation", "SHARE",
         "hold out this share of each class (default 0.1, if that makes 50 samples)",
         .real = &r->validation, .max = 0.9},
        {"patience", "N",
         "cut the rate to a tenth after N epochs without a gain (default 2; for matrices 4)",
         .count = &r->patience, .min = 1},
        {"cuts", "N", "end a stage at the plateau after N cuts (default 1; for matrices 2)",
         .count = &r->cuts},
        {"seed", "N", "of the first weights, the split and the batches (default 1)",
         .count = &r->seed, .max = UINT32_MAX},
        FLAG_CACHE(o->in),
        {"out", "MODEL", "where the model goes", .text = &o->out},
        {"resume", NULL, "go on from MODEL.checkpoint, with its options where none are given",
         .on = &o->resume},
        {"plot", "FILE", "draw the curves of loss and accuracy, and the confusion matrix",
         .text = &o->picture},
        FLAG_THREADS(o->in),
        {0}};
    return memcpy(all, flags, sizeof flags);
}

/* Adds the command line to the arguments, and parses them all: of two values the later holds. */
static ro_status parse_after_arguments(train_options *o, int argc, char **argv)
{
    for (int i = o->arguments.count > 0; i < argc; i++)
        TRY(strcmp(argv[i], "--") == 0 ? RO_OK : text_list_add(&o->arguments, argv[i]));
    flag all[MAX_FLAGS + 1];
    const command about = {"train --images DIR --backbone WEIGHTS --out MODEL [OPTION]...",
                           "Trains a classifier. With no samples, it trains on generated textures.",
                           train_flags(o, all), print_layer_help};
    return parse_inputs(&about, (int)o->arguments.count, o->arguments.items, false, &o->in);
}

/* A checkpoint of version 1 has no list of arguments, but only the text of its options. */
static ro_status list_inherited(train_options *o)
{
    if (tensors_find(&o->resumed, "checkpoint.arguments"))
        return tensors_get_strings(&o->resumed, "checkpoint.arguments", &o->arguments);
    char text[RO_TEXT_SIZE], *rest = NULL;
    snprintf(text, sizeof text, "train %s", tensors_text(&o->resumed, "options"));
    for (char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        TRY(text_list_add(&o->arguments, word));
    return RO_OK;
}

/* Starts again, with the checkpoint's arguments before those of the command line. */
static ro_status inherit(train_options *o, int argc, char **argv)
{
    text_list_free(&o->arguments);
    set_defaults(o);
    TRY(checkpoint_read_rules(&o->resumed, &o->recipe));
    if (holds_extractor(&o->resumed))
        TRY(extractor_size(&o->resumed, &o->in.size));
    TRY(list_inherited(o));
    const ro_status status = parse_after_arguments(o, argc, argv);
    return status == RO_BAD_OPTION ? FAIL(RO_BAD_ARGUMENT, "damaged: %s", ro_last_error()) : status;
}

ro_status train_options_parse(train_options *o, int argc, char **argv)
{
    set_defaults(o);
    TRY(parse_after_arguments(o, argc, argv));
    if (o->out)
        TRY(path_format(o->checkpoint, "%s.checkpoint", o->out));
    const bool saved = o->out && access(o->checkpoint, F_OK) == 0;
    if (o->resume && o->out && !saved && !inputs_given(&o->in))
        return FAIL(RO_BAD_ARGUMENT, "there is no %s to resume, and no samples were given",
                    o->checkpoint);
    if (o->resume && saved) {
        TRY(model_read_file(&o->resumed, o->checkpoint));
        TRY(blame(o->checkpoint, inherit(o, argc, argv)));
    } else {
        o->recipe.least_held_out =
            o->recipe.validation == UNSET ? LEAST_HELD_OUT : LEAST_HELD_OUT_ON_REQUEST;
    }
    if (!o->layers && o->in.stage == LAST_STAGE)
        o->in.stage = DENSE_STAGE;
    return RO_OK;
}

/* The variance of a CNN's rectified maps tells their mean too. Other maps may hold the class in
 * their mean alone, which a covariance would drop. */
static const char *default_layers(const inputs *in, const dataset *d)
{
    if (in->matrices)
        return in->groups ? LAYERS_FOR_GROUPS : LAYERS_FOR_MATRICES;
    if (d->shape.height * d->shape.width == 1) /* nothing covaries */
        return "average,l2";
    const bool wide = (double)d->shape.channels > pca_layer.initial;
    if (in->features)
        return wide ? "pca," LAYERS_FOR_MAPS : LAYERS_FOR_MAPS;
    return wide ? "pca," LAYERS_FOR_IMAGES : LAYERS_FOR_IMAGES;
}

/* Decay damps the directions in which the samples spread little. That pays if they are noise: if
 * the entries are as many as the samples, and spread in several directions a class, as in EEG, it
 * gains 8 points. With fewer, the classes differ in just those directions, and it loses as much. */
static ro_status default_decay(const inputs *in, const dataset *d, const head *h, double *decay)
{
    const double least = 0.0005, most = 0.6, directions_a_class = 4;
    *decay = least;
    if (!in->matrices || !h->top.scale)
        return RO_OK;
    double directions;
    TRY(effective_dimension(d, &directions));
    const double noise = fmin(fmin((double)h->top.features / (double)d->count, 1),
                              directions / (directions_a_class * (double)d->classes.count));
    *decay = fmax(least, most * noise * noise);
    return RO_OK;
}

static void settle_count(size_t *count, size_t usual)
{
    if (*count == UNCOUNTED)
        *count = usual;
}

/* Under a strong decay the weights follow the last few batches, so matrices cool down for longer.
 */
static void settle_schedule(recipe *r, bool cools_slowly)
{
    settle_count(&r->epochs[STAGE_HEAD], cools_slowly ? 60 : 30);
    settle_count(&r->patience, cools_slowly ? 4 : 2);
    settle_count(&r->cuts, cools_slowly ? 2 : 1);
}

static ro_status add_argument(text_list *arguments, const flag *f)
{
    char text[PATH_MAX] = "";
    if (f->on && *f->on)
        TRY(path_format(text, "--%s", f->name));
    else if (f->text && *f->text)
        TRY(path_format(text, "--%s=%s", f->name, *f->text));
    else if (f->count && (double)*f->count >= f->min)
        TRY(path_format(text, "--%s=%zu", f->name, *f->count));
    else if (f->real)
        TRY(path_format(text, "--%s=%.17g", f->name, *f->real));
    return *text ? text_list_add(arguments, text) : RO_OK;
}

ro_status train_options_settle(train_options *o, const dataset *d, model *m)
{
    recipe *r = &o->recipe;
    if (!o->layers)
        o->layers = default_layers(&o->in, d);
    else if (strcmp(o->layers, "paper") == 0)
        o->layers = LAYERS_OF_THE_PAPER;
    TRY(head_create(&m->head, o->layers, input_extent(&o->in, d), d->classes.count,
                    !o->no_batch_norm));
    o->in.stage = m->source.net.last_stage;
    /* A checkpoint of version 1 does not name its limits, which were those of images. */
    settle_schedule(r, o->in.matrices && !o->resumed.count);
    if (r->layer_share == UNSET)
        r->layer_share = o->in.matrices ? 0.3 : 0.01;
    if (r->validation == UNSET)
        r->validation = 0.1;
    if (r->optimizer.decay == UNSET)
        TRY(default_decay(&o->in, d, &m->head, &r->optimizer.decay));
    flag all[MAX_FLAGS + 1]; /* a later release may have other defaults */
    for (const flag *f = train_flags(o, all); f->name; f++)
        TRY(add_argument(&o->arguments, f));
    return RO_OK;
}

void train_options_free(train_options *o)
{
    tensors_free(&o->resumed);
    text_list_free(&o->arguments);
}

/* riemopt-siamese: learns a metric with the Stiefel and quotient layers of Roy et al. (2019). */
#include "cli/interrupt.h"
#include "compare/ranks.h"
#include "io/plot.h"
#include "siamese/metric.h"
#include "siamese/tsne.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    inputs in;
    const char *layers, *out, *picture;
    size_t classes;
    design_space space;

    samples samples;
    split split, everything;
    metric metric;
    labelled drawn[2]; /* the measured samples at the start, and by the first layer */
} job;

static ro_status parse_layers(job *j)
{
    design_space *space = &j->space;
    space->any_kind = !j->layers;
    for (const char *word = j->layers ? j->layers : "stiefel,qconv,free";; word++) {
        const size_t length = strcspn(word, ",");
        layer_kind kind = 0;
        while (kind < LAYER_KINDS && (strlen(layer_names[kind]) != length ||
                                      strncmp(layer_names[kind], word, length) != 0))
            kind++;
        if (kind == LAYER_KINDS || space->kind_count == LAYER_KINDS)
            return FAIL(RO_BAD_OPTION, "--layer lists stiefel, qconv or free, not '%s'", j->layers);
        space->kinds[space->kind_count++] = kind;
        if (!*(word += length))
            return RO_OK;
    }
}

static ro_status split_classes(job *j)
{
    const size_t total = j->samples.all.classes, middle = j->classes ? j->classes : total / 2;
    if (middle < 2 || middle > total || middle + 1 == total)
        return FAIL(RO_BAD_ARGUMENT,
                    "of %zu classes, %zu would be for training: it needs two or "
                    "more, and must leave none or two or more for testing",
                    total, middle);
    TRY(split_create(&j->split, &j->samples.all, middle, total));
    const labelled *t = &j->split.training, *set = measured(&j->split);
    if (!has_pairs(t) || !has_pairs(set))
        return FAIL(RO_BAD_ARGUMENT, "no %s class has two samples",
                    has_pairs(t) ? "test" : "training");
    note("training on %zu samples of %zu classes; measuring on %zu of %zu %s", t->count, t->classes,
         set->count, set->classes, set != t ? "others" : "classes, the same ones");
    return RO_OK;
}

/* Fits a design and prints its row. `kept`, which may be NULL, gets the measured samples. */
static ro_status print_row(job *j, const char *name, design d, labelled *kept, measures *m)
{
    double loss;
    TRY(metric_fit(&j->metric, &j->split, d, &loss));
    if (d.schedule.steps)
        note("%s: the triplet loss ends at %.4f", name, loss);
    labelled own, *embedded = kept ? kept : &own;
    ro_status status = metric_apply(&j->metric, &j->split, embedded);
    if (status == RO_OK)
        status = measure(embedded, true, m);
    if (!kept)
        free(own.vectors);
    TRY(status);
    printf("%s\t%.4f\t%.4f\t%.4f\t%.4f\t%.4f\n", name, m->recalls[0], m->recalls[1], m->recalls[2],
           m->recalls[3], m->nmi);
    fflush(stdout);
    return RO_OK;
}

static void note_if_worse(const char *measure_name, double chosen, double input)
{
    if (chosen < input)
        note("on the test classes that choice is worse than its input: its %s is %.4f for %.4f",
             measure_name, chosen, input);
}

/* The test classes have no say in the choice, so that its row is honest. Then they join in. */
static ro_status save_best(job *j, const measures *input)
{
    const labelled *all = &j->samples.all;
    design d;
    measures m;
    double loss;
    TRY(choose_design(all, j->split.training.classes, &j->space, &j->metric, &d));
    TRY(print_row(j, "chosen", d, NULL, &m));
    TRY(split_create(&j->everything, all, all->classes, all->classes));
    TRY(metric_fit(&j->metric, &j->everything, d, &loss));
    TRY(metric_write(&j->metric, j->out));
    if (d.dimensions == 0)
        note("no layer did better than its input, so %s only centres the input", j->out);
    else if (d.schedule.steps == 0)
        note("no learnt layer did better than the principal axes, so %s holds %zu of those", j->out,
             j->metric.embedding.to);
    else
        note("%s is a %s layer of %zu dimensions, fitted to all %zu classes at the rate %g", j->out,
             design_name(d), j->metric.embedding.to, all->classes, d.schedule.rate);
    note_if_worse("Recall@1", m.recalls[0], input->recalls[0]);
    note_if_worse("mAP", m.precision, input->precision);
    return RO_OK;
}

static ro_status learn(job *j)
{
    const design_space *space = &j->space;
    measures input, m;
    puts("layer\tR@1\tR@2\tR@4\tR@8\tNMI");
    TRY(print_row(j, "input", (design){0}, NULL, &input));
    catch_interrupts();
    const design axes = {LAYER_FREE, usual_design(space, LAYER_FREE).dimensions, {0}};
    TRY(print_row(j, "pca", axes, &j->drawn[0], &m));
    for (size_t i = 0; i < space->kind_count; i++)
        TRY(print_row(j, layer_names[space->kinds[i]], usual_design(space, space->kinds[i]),
                      i ? NULL : &j->drawn[1], &m));
    return j->out ? save_best(j, &input) : RO_OK;
}

static ro_status run(job *j)
{
    TRY(ranks_refuse());
    TRY(parse_layers(j));
    TRY(inputs_check_output(&j->in, j->out));
    if (j->out)
        TRY(array_check_output(j->out));
    if (j->picture)
        TRY(plot_check(j->picture));
    TRY(samples_load(&j->samples, &j->in));
    TRY(split_classes(j));
    const ro_status status = learn(j);
    if (status == RO_CANCELLED && j->out) {
        TRY(metric_write(&j->metric, j->out));
        note("%s holds the layer that was learning, which may be worse than its input", j->out);
    }
    TRY(status);
    if (!j->picture)
        return RO_OK;
    const size_t first = j->split.test.count ? j->split.training.classes : 0;
    return plot_tsne(j->picture, j->drawn, (const char *[]){"pca", layer_names[j->space.kinds[0]]},
                     j->samples.data.classes.items + first);
}

static ro_status parse(job *j, int argc, char **argv)
{
    schedule *s = &j->space.given.schedule;
    const flag flags[] = {
        FLAG_IMAGES(j->in, "images in a folder for each class; each becomes its maps' means"),
        FLAG_BACKBONE(j->in),
        {"features", "FILE", "vectors in place of images, one a row", .text = &j->in.features},
        FLAG_LABELS(j->in),
        {"layer", "A,B,...", "stiefel, qconv, or free for no constraint (default: all three)",
         .text = &j->layers},
        {"dimensions", "P", "of the embedding (default 64; --out tries 256 too)",
         .count = &j->space.given.dimensions, .min = 1},
        {"train-classes", "N", "train on the first N classes, and test on the rest (default: half)",
         .count = &j->classes, .min = 2},
        {"out", "FILE",
         "choose the best layer, fit it to all classes, and save it as a matrix A; x maps to the "
         "direction of [x 1] A",
         .text = &j->out},
        {"plot", "FILE", "draw the test classes by t-SNE, before and after the first layer learns",
         .text = &j->picture},
        {"steps", "N", "of rNAG (default 500)", .count = &s->steps, .min = 1},
        {"rate", "R", "the first learning rate (default 0.1; --out tries 0.01 too)",
         .real = &s->rate, .min = 1e-12},
        {"batch", "N", "samples a step (default 64)", .count = &s->batch, .min = 8,
         .max = MAX_BATCH},
        {"margin", "M", "of the triplet loss (default 0.2)", .real = &s->margin, .max = 4},
        {"seed", "N", "of the batches (default 1)", .count = &s->seed, .max = UINT32_MAX},
        FLAG_SIZE(j->in, "224"),
        FLAG_STAGE(j->in, "the last"),
        FLAG_CACHE(j->in),
        FLAG_THREADS(j->in),
        {0}};
    const command about = {
        "[--images DIR --backbone WEIGHTS | --features FILE --labels FILE] [OPTION]...",
        "Learns a metric with a triplet loss, on the Stiefel manifold or a quotient.\n"
        "It prints Recall@K and NMI for classes left out of training. With no samples, it\n"
        "learns from generated textures.",
        flags, NULL};
    return parse_inputs(&about, argc, argv, false, &j->in);
}

int main(int argc, char **argv)
{
    job j = {.in = {.size = SQUARE(224), .vectors = true},
             .space.given.schedule = {.steps = 500, .batch = 64, .seed = 1, .margin = 0.2}};
    ro_status status = parse(&j, argc, argv);
    if (status == RO_OK)
        status = run(&j);
    free(j.drawn[0].vectors);
    free(j.drawn[1].vectors);
    metric_free(&j.metric);
    split_free(&j.split);
    split_free(&j.everything);
    samples_free(&j.samples);
    return exit_status(status);
}

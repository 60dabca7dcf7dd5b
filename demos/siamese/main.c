/* riemopt-siamese: learns a metric with the Stiefel and quotient layers of Roy et al. (2019). */
#include "cli/interrupt.h"
#include "cli/memory.h"
#include "compare/ranks.h"
#include "io/array.h"
#include "io/plot.h"
#include "nn/products.h"
#include "siamese/measures.h"
#include "siamese/samples.h"
#include "siamese/tsne.h"

#include <stdlib.h>
#include <string.h>

static const char *const layer_names[LAYER_KINDS] = {"stiefel", "qconv", "free"};

typedef struct {
    inputs in;
    const char *layers, *out, *picture;
    size_t dimensions, classes, kind_count;
    layer_kind kinds[LAYER_KINDS];
    schedule schedule;

    samples samples;
    double *numbers, *basis;
    embedding embedding;
    float *vectors[3]; /* of the measured samples: at the start, by the first layer, and spare */
} job;

static ro_status parse_layers(job *j)
{
    for (const char *word = j->layers;; word++) {
        const size_t length = strcspn(word, ",");
        layer_kind kind = 0;
        while (kind < LAYER_KINDS && (strlen(layer_names[kind]) != length ||
                                      strncmp(layer_names[kind], word, length) != 0))
            kind++;
        if (kind == LAYER_KINDS || j->kind_count == LAYER_KINDS)
            return FAIL(RO_BAD_OPTION, "--layer lists stiefel, qconv or free, not '%s'", j->layers);
        j->kinds[j->kind_count++] = kind;
        if (!*(word += length))
            return RO_OK;
    }
}

/* The classes left out of training or, with none, those in it. */
static labelled measured(const job *j, float *vectors, size_t length)
{
    labelled set = j->samples.test.count ? j->samples.test : j->samples.training;
    if (vectors) {
        set.vectors = vectors;
        set.length = length;
    }
    return set;
}

static ro_status print_row(const char *name, labelled set)
{
    measures m;
    TRY(measure(&set, &m));
    printf("%s\t%.4f\t%.4f\t%.4f\t%.4f\t%.4f\n", name, m.recalls[0], m.recalls[1], m.recalls[2],
           m.recalls[3], m.nmi);
    fflush(stdout);
    return RO_OK;
}

static ro_status print_embedded(const job *j, const char *name, float *vectors)
{
    const labelled set = measured(j, NULL, 0);
    embed(&j->embedding, set.count, set.vectors, vectors, NULL);
    return print_row(name, measured(j, vectors, j->dimensions));
}

/* Every layer starts from the principal axes. */
static ro_status start(job *j)
{
    const labelled *t = &j->samples.training, set = measured(j, NULL, 0);
    const size_t most = size_min(t->length, t->count - 1);
    j->dimensions = size_min(j->dimensions, most);
    TRY(resize_numbers(&j->numbers, t->count * t->length));
    TRY(resize_numbers(&j->basis, t->length * j->dimensions));
    for (size_t i = 0; i < t->count * t->length; i++)
        j->numbers[i] = t->vectors[i];
    const ro_status status =
        ro_pca(t->count, t->length, j->numbers, j->dimensions, NULL, j->basis, NULL, NULL, NULL);
    TRY(status == RO_NOT_CONVERGED ? RO_OK : status);
    for (size_t i = 0; i < 3; i++)
        TRY(allocate_floats(&j->vectors[i], set.count, i < 2 ? j->dimensions : t->length));
    note("training on %zu samples of %zu classes; measuring on %zu of %zu %s", t->count, t->classes,
         set.count, set.classes, j->samples.test.count ? "others" : "classes, the same ones");
    puts("layer\tR@1\tR@2\tR@4\tR@8\tNMI");
    memcpy(j->vectors[2], set.vectors, set.count * set.length * sizeof(float));
    for (size_t i = 0; i < set.count; i++)
        normalize(set.length, j->vectors[2] + i * set.length);
    TRY(print_row("input", measured(j, j->vectors[2], set.length)));
    TRY(embedding_create(&j->embedding, LAYER_FREE, t->length, j->dimensions, j->basis));
    catch_interrupts(); /* from here on there is a layer to save */
    return print_embedded(j, "pca", j->vectors[0]);
}

/* L, and under it the row -centre^T L. */
static ro_status write_layer(job *j)
{
    const embedding *e = &j->embedding;
    TRY(resize_numbers(&j->numbers, (e->from + 1) * e->to));
    double *offset = memset(j->numbers + e->from * e->to, 0, e->to * sizeof(double));
    for (size_t i = 0; i < e->from; i++)
        for (size_t k = 0; k < e->to; k++) {
            j->numbers[i * e->to + k] = embedding_entry(e, i, k);
            offset[k] -= j->samples.centre[i] * j->numbers[i * e->to + k];
        }
    return array_write(j->out, "layer", 2, (size_t[]){e->from + 1, e->to}, j->numbers);
}

static ro_status learn(job *j, size_t index)
{
    const char *name = layer_names[j->kinds[index]];
    double loss;
    embedding_free(&j->embedding);
    TRY(embedding_create(&j->embedding, j->kinds[index], j->samples.all.length, j->dimensions,
                         j->basis));
    const ro_status status =
        embedding_train(&j->embedding, &j->samples.training, j->schedule, &loss);
    if (index == 0 && j->out && (status == RO_OK || status == RO_CANCELLED))
        TRY(write_layer(j));
    TRY(blame(name, status));
    note("%s: the triplet loss ends at %.4f", name, loss);
    return print_embedded(j, name, j->vectors[index ? 2 : 1]);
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
    TRY(samples_load(&j->samples, &j->in, j->classes));
    TRY(start(j));
    for (size_t i = 0; i < j->kind_count; i++)
        TRY(learn(j, i));
    if (!j->picture)
        return RO_OK;
    const labelled sets[] = {measured(j, j->vectors[0], j->dimensions),
                             measured(j, j->vectors[1], j->dimensions)};
    const size_t first = j->samples.test.count ? j->samples.training.classes : 0;
    return plot_tsne(j->picture, sets, (const char *[]){"pca", layer_names[j->kinds[0]]},
                     j->samples.data.classes.items + first);
}

static ro_status parse(job *j, int argc, char **argv)
{
    schedule *s = &j->schedule;
    const flag flags[] = {
        FLAG_IMAGES(j->in, "images in a folder for each class; each becomes its maps' means"),
        FLAG_BACKBONE(j->in),
        {"features", "FILE", "vectors in place of images, one a row", .text = &j->in.features},
        FLAG_LABELS(j->in),
        {"layer", "A,B,...", "stiefel, qconv, or free for no constraint (default: all three)",
         .text = &j->layers},
        {"dimensions", "P", "of the embedding (default 64)", .count = &j->dimensions, .min = 1},
        {"train-classes", "N", "train on the first N classes, and test on the rest (default: half)",
         .count = &j->classes, .min = 2},
        {"out", "FILE", "save the first layer as a matrix A; x maps to the direction of [x 1] A",
         .text = &j->out},
        {"plot", "FILE", "draw the test classes by t-SNE, before and after the first layer learns",
         .text = &j->picture},
        {"steps", "N", "of rNAG (default 500)", .count = &s->steps, .min = 1},
        {"rate", "R", "the first learning rate (default 0.1)", .real = &s->rate, .min = 1e-12},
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
             .layers = "stiefel,qconv,free",
             .dimensions = 64,
             .schedule = {.steps = 500, .batch = 64, .seed = 1, .rate = 0.1, .margin = 0.2}};
    ro_status status = parse(&j, argc, argv);
    if (status == RO_OK)
        status = run(&j);
    for (size_t i = 0; i < 3; i++)
        free(j.vectors[i]);
    embedding_free(&j.embedding);
    free(j.numbers);
    free(j.basis);
    samples_free(&j.samples);
    return exit_status(status);
}

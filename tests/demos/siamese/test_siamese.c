/* The Siamese layers, their measures, and riemopt-siamese as a user runs it. */
#include "cli/parallel.h"
#include "demos/lib/nn/support.h"
#include "siamese/measures.h"
#include "siamese/tsne.h"

#include <math.h>
#include <string.h>

TestSuite(siamese, .init = enter_scratch, .fini = leave_scratch);

enum { COUNT = 8, FROM = 5, TO = 3 };

static float x[COUNT * FROM], out[COUNT * TO], dout[COUNT * TO], norms[COUNT];

static double loss_of(const embedding *e)
{
    embed(e, COUNT, x, out, norms);
    return triplet_loss(&(labelled){COUNT, TO, 2, out, (size_t[]){0, 0, 0, 0, 1, 1, 1, 1}}, 1,
                        dout);
}

Test(siamese, gradients_match_finite_differences)
{
    float basis[FROM * TO];
    for (size_t i = 0; i < (size_t)COUNT * FROM; i++)
        basis[i % ((size_t)FROM * TO)] = x[i] = (float)sin((double)(i * i));
    for (layer_kind kind = 0; kind < LAYER_KINDS; kind++) {
        embedding e;
        OK(embedding_create(&e, kind, FROM, TO));
        memcpy(e.basis->values, basis, sizeof basis);
        if (e.log_scales)
            e.log_scales->values[1] = 0.5F;
        loss_of(&e);
        embed_backward(&e, COUNT, x, out, norms, dout);
        for (const parameter *p = e.parameters; p; p = p->next)
            for (size_t i = 0; i < p->count; i++) {
                p->values[i] += 5e-4F;
                const double above = loss_of(&e);
                p->values[i] -= 1e-3F;
                cr_expect_float_eq((above - loss_of(&e)) / 1e-3, p->gradient[i], 2e-3);
                p->values[i] += 5e-4F;
            }
        embedding_free(&e);
    }
}

Test(siamese, negatives_are_semi_hard)
{
    /* For 0 and 2 the negative is 3, not 1; for 2 and 0 none lies beyond, and the farthest is 3.5.
     * The other samples have a class each. */
    float de[5];
    const labelled batch = {5, 1, 4, (float[]){0, 2, 1, 3, 3.5F}, (size_t[]){0, 0, 1, 2, 3}};
    cr_expect_float_eq(triplet_loss(&batch, 6, de), ((4 - 9 + 6) + (4 - 2.25 + 6)) / 2, 1e-6);
}

Test(siamese, nmi_follows_its_definition)
{
    const size_t a[] = {0, 0, 1, 1};
    const double skewed = -0.75 * log(0.75) - 0.25 * log(0.25), shared = skewed - log(2) / 2;
    double nmi;
    OK(mutual_information(4, 2, a, (size_t[]){0, 0, 0, 1}, &nmi));
    cr_expect_float_eq(nmi, 2 * shared / (log(2) + skewed), 1e-14);
    OK(mutual_information(4, 2, a, (size_t[]){0, 1, 0, 1}, &nmi));
    cr_expect_float_eq(nmi, 0, 1e-14);
}

Test(siamese, clusters_survive_k_means_and_tsne)
{
    enum { POINTS = 60 };
    float vectors[POINTS][3], places[2][POINTS], plane[POINTS][2];
    size_t labels[POINTS];
    for (size_t i = 0; i < POINTS; i++) {
        labels[i] = i % 3;
        for (size_t j = 0; j < 3; j++)
            vectors[i][j] = (float)((j == i % 3) + 0.1 * sin((double)(i * i + 7 * j * i)));
    }
    threads_start(1);
    OK(tsne(&(labelled){POINTS, 3, 3, *vectors, labels}, *places));
    for (size_t i = 0; i < POINTS; i++)
        plane[i][0] = places[0][i], plane[i][1] = places[1][i];
    measures m;
    OK(measure(&(labelled){POINTS, 2, 3, *plane, labels}, true, &m));
    cr_expect(m.recalls[0] == 1 && m.nmi > 1 - 1e-12);
}

/* The class shows in two coordinates, under four of loud noise that a metric must learn to ignore.
 */
Test(siamese, every_layer_learns_what_carries_over_to_new_classes)
{
    enum { ROWS = 160, COLUMNS = 6 };
    double rows[ROWS][COLUMNS], labels[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        const double angle = 2.4 * (labels[i] = (double)(i % 8));
        for (size_t j = 0; j < COLUMNS; j++)
            rows[i][j] = 50 + (j < 2 ? 0.02 : 3) * sin((double)((i * COLUMNS + j) * (i + 3 * j)));
        rows[i][0] += cos(angle);
        rows[i][1] += sin(angle);
    }
    OK(array_write("x.npy", "x", 2, (size_t[]){ROWS, COLUMNS}, *rows));
    OK(array_write("y.npy", "y", 1, (size_t[]){ROWS}, labels));
#define RUN "riemopt-siamese --threads 1 --features x.npy --labels y.npy "
    expect_exit(RUN "--out layer.npy --plot map.svg", 0, "80 of 4 others");
    cr_expect_lt(printed("pca"), 0.7);
    cr_expect(printed("stiefel") > 0.9 && printed("qconv") > 0.9 && printed("free") > 0.9, "%s",
              text_of("out"));
    cr_expect_gt(printed("chosen"), 0.9);
    array layer;
    OK(array_read("layer.npy", NULL, &layer));
    cr_assert(layer.shape[0] == COLUMNS + 1 && layer.shape[1] == COLUMNS);
    double mean = 0; /* of a coordinate of all the samples, which are centred */
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; j <= COLUMNS; j++)
            mean += (j < COLUMNS ? rows[i][j] : 1) * layer.values[j * COLUMNS] / ROWS;
    cr_expect_float_eq(mean, 0, 1e-3);
    array_free(&layer);
    expect_to_survive_failures("siamese --features x.npy --labels y.npy --steps 2 --out layer.npy");
    expect_exit("mkfifo rows; " RUN "--steps 99999999 --out cut.npy > rows & "
                "{ sed -n '/^pca/q'; kill $!; cat; } < rows; wait $!",
                3, "interrupted");
    cr_expect_eq(shell("test -s cut.npy"), 0);
    expect_exit(RUN "--columns 2", 2, "are for text tables");
    expect_exit(RUN "--layer sphere", 2, "not 'sphere'");
    expect_exit(RUN "--train-classes 7", 1, "of 8 classes");
}

/* Each class has a coordinate of its own, so a layer learns nothing of classes that it did not see.
 */
Test(siamese, a_layer_that_is_worse_than_its_input_is_not_passed_off)
{
    enum { CLASSES = 24, ROWS = 3 * CLASSES, COLUMNS = 40 };
    double rows[ROWS][COLUMNS], labels[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        labels[i] = (double)(i % CLASSES);
        for (size_t j = 0; j < COLUMNS; j++)
            rows[i][j] = (j == i % CLASSES) + 0.1 * sin((double)((i * COLUMNS + j) * (i + 3 * j)));
    }
    OK(array_write("x.npy", "x", 2, (size_t[]){ROWS, COLUMNS}, *rows));
    OK(array_write("y.npy", "y", 1, (size_t[]){ROWS}, labels));
    expect_exit(RUN "--steps 20 --out layer.npy", 0, "only centres the input");
    cr_expect_eq(printed("chosen"), printed("input"));
    array layer;
    OK(array_read("layer.npy", NULL, &layer));
    cr_expect(layer.shape[1] == COLUMNS && layer.values[0] == 1 && layer.values[1] == 0);
    array_free(&layer);
    expect_exit(RUN "--steps 20 --out layer.npy --layer free --dimensions 2", 0,
                "worse than its input: its Recall@1");
    cr_expect_not_null(strstr(text_of("err"), "worse than its input: its mAP"));
}

/* riemopt-spdnet train, predict and features, as a user runs them. */
#include "demos/spdnet/support.h"

#include "nn/random.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#define TRAIN "riemopt-spdnet train" IMAGES "--layers conv:16,rbf,transform:12,triangle,power,l2 "

TestSuite(spdnet, .init = enter_with_textures, .fini = leave_scratch);

Test(spdnet, the_example_learns)
{
    expect_done("riemopt-spdnet train --epochs 3 --plot curves.svg");
    cr_expect_gt(printed("held-out accuracy"), 0.85);
    expect_done("test -s curves.svg.gp");
}

Test(spdnet, a_model_is_all_that_predict_needs)
{
    put_text("train/dots/.DS_Store", "x");
    put_text("train/dots/Thumbs.db", "x");
    put_text("train/dots/broken.jpg", "x");
    expect_exit(TRAIN "--out model --threads 5", 0, "train/dots/broken.jpg");
    expect_done("rm -r vgg.safetensors train && test \"$(echo model*)\" = model");
    expect_done("riemopt-spdnet evaluate --model model --images test/");
    cr_expect_gt(printed("accuracy"), 0.8);
    expect_exit("riemopt-spdnet predict --model model absent.png test/dots/1.ppm", 1, "absent.png");
    cr_expect_gt(printed("test/dots/1.ppm\tdots\t"), 0.5);
    expect_exit("mv test/dots test/spots; riemopt-spdnet evaluate --model model --images test", 1,
                "not trained on the class 'spots'");
}

Test(spdnet, saved_features_give_the_same_answers_as_images)
{
    expect_done("riemopt-spdnet features" IMAGES "--out x.npy --out-labels y.csv --cache kept");
    expect_done(TRAIN "--epochs 2 --out a --cache kept && "
                      "riemopt-spdnet predict --model a train | cut -f3 > first");
    expect_done("riemopt-spdnet train --features x.npy --labels y.csv --epochs 2 --out b --layers "
                "conv:16,rbf,transform:12,triangle,power,l2 && "
                "riemopt-spdnet predict --model b --features x.npy | cut -f3 | cmp - first");
    expect_done("for f in kept/*; do printf damage | dd of=$f conv=notrunc; done; " TRAIN
                "--epochs 2 --out c --cache kept && cmp a c");
    expect_exit("riemopt-spdnet predict --model b test", 1, "no backbone");
}

/* Sends the signal once the run has printed `line`, and resumes on another number of threads. */
static void expect_same_after(const char *signal, const char *line, int status)
{
#define LONG_RUN TRAIN "--epochs 6 --fine-tune 3 --batch 8 --patience 9 --validation 0.4 "
    char script[1024];
    snprintf(script, sizeof script,
             "mkfifo log; " LONG_RUN "--threads 2 --out b 2> log & "
             "{ sed -n '/%s/q'; kill -%s $!; cat; } < log; wait $!",
             line, signal);
    expect_done(LONG_RUN "--threads 2 --out a");
    const int outcome = shell(script);
    cr_assert(outcome == status || outcome == 0, "%d", outcome); /* a run may outpace its signal */
    if (outcome == status)
        expect_exit(LONG_RUN "--out b --resume --rate 0.2", 1, "other options");
    cr_expect_eq(
        shell("! ls -A | grep -vxE 'a|b|b.cache|b.checkpoint|err|log|out|test|train|vgg.*'"), 0,
        "left behind: %s", text_of("out"));
    expect_done("test -e b || riemopt-spdnet train --threads 1 --out b --resume; cmp a b");
}

Test(spdnet, a_killed_run_resumes_to_the_same_model)
{
    expect_same_after("KILL", "epoch 2,", 137);
}

Test(spdnet, interrupted_fine_tuning_resumes_to_the_same_model)
{
    expect_same_after("TERM", "epoch 7 ", 3);
}

Test(spdnet, fine_tuning_moves_the_backbone_and_lowers_the_loss)
{
#define THEN_MEASURE " --out m && riemopt-spdnet evaluate --model m --images train"
    expect_done(TRAIN "--validation 0 --epochs 1" THEN_MEASURE);
    const double frozen = printed("loss");
    expect_done(TRAIN "--validation 0 --epochs 1 --fine-tune 4" THEN_MEASURE);
    cr_expect_lt(printed("loss"), frozen);
    expect_done("riemopt-spdnet features" IMAGES "--out a.npy && riemopt-spdnet features" IMAGES
                "--backbone m --out b.npy && ! cmp a.npy b.npy");
}

/* Singular covariances of two classes, as average-referenced EEG gives. */
static void put_matrices(double scale)
{
    enum { COUNT = 24 };
    double matrices[COUNT][3][3], labels[COUNT];
    const double u[] = {1, -1, 0}, v[] = {1, 1, -2};
    for (size_t k = 0; k < COUNT; k++) {
        labels[k] = k % 2 ? 7 : -1;
        for (size_t i = 0; i < 9; i++)
            matrices[k][i / 3][i % 3] = scale * ((k % 2 ? 4 : 1) * u[i / 3] * u[i % 3] +
                                                 (2 + sin((double)k)) * v[i / 3] * v[i % 3]);
    }
    OK(array_write("x.npy", "x", 3, (size_t[]){COUNT, 3, 3}, **matrices));
    OK(array_write("y.csv", "y", 1, (size_t[]){COUNT}, labels));
}

#define MATRICES " --matrices x.npy --labels y.csv "

Test(spdnet, matrices_are_classified_at_any_scale)
{
    double losses[2];
    for (size_t i = 0; i < 2; i++) {
        put_matrices(i ? 1e13 : 1e-13);
        expect_done("riemopt-spdnet train" MATRICES "--out m && riemopt-spdnet evaluate" MATRICES
                    "--model m");
        cr_expect_eq(printed("accuracy"), 1);
        losses[i] = printed("loss");
    }
    cr_expect_float_eq(losses[0], losses[1], 1e-3);
    expect_exit("riemopt-spdnet predict --model m --features x.npy", 1, "takes matrices");
}

/* The logarithms of 8 entries are noise, and the class shifts the first a little. */
static void put_diagonals(double loudest)
{
    enum { COUNT = 32, N = 8 };
    double x[COUNT][N][N] = {{{0}}}, y[COUNT];
    gsl_rng *random = SEEDED_RANDOM(5);
    for (size_t k = 0; k < COUNT; k++) {
        y[k] = (double)(k % 2);
        for (size_t i = 0; i < N; i++)
            x[k][i][i] = exp(gsl_ran_gaussian(random, i == 1 ? loudest : 0.02));
        x[k][0][0] *= 1 + 0.03 * y[k];
    }
    OK(array_write("x.npy", "x", 3, (size_t[]){COUNT, N, N}, **x));
    OK(array_write("y.csv", "y", 1, (size_t[]){COUNT}, y));
}

Test(spdnet, the_decay_is_strong_only_for_noise_in_many_directions)
{
    const double loudest[] = {0.02, 1}, directions[] = {8, 1};
    for (size_t i = 0; i < 2; i++) {
        put_diagonals(loudest[i]);
        expect_exit("riemopt-spdnet train" MATRICES "--epochs 0 --out m 2>&1", 0, "");
        cr_expect_float_eq(sqrt(printed("weight decay") / 0.6) * 8 / directions[i], 1, 0.15, "%s",
                           text_of("out"));
    }
}

Test(spdnet, labels_may_have_a_header_and_an_index)
{
    put_matrices(1);
    expect_done("riemopt-spdnet train" MATRICES "--epochs 1 --out a");
    expect_done(
        "{ echo id,label; grep -n . y.csv | tr : ,; } > z.csv && riemopt-spdnet train" MATRICES
        "--labels z.csv --epochs 1 --out b && cmp a b");
    expect_exit("paste y.csv y.csv > z.csv; riemopt-spdnet train" MATRICES "--labels z.csv --out b",
                1, "--label-column");
}

Test(spdnet, matrices_may_be_symmetric_only_to_the_digits_saved)
{
    put_text("y.csv", "0\n1\n");
    double x[] = {1, 0.501, 0.502, 1, 2, 0, 0, 1};
    OK(array_write("x.npy", "x", 3, (size_t[]){2, 2, 2}, x));
    expect_done("riemopt-spdnet train" MATRICES "--epochs 1 --out m");
    x[5] = 0.5;
    OK(array_write("x.npy", "x", 3, (size_t[]){2, 2, 2}, x));
    expect_exit("riemopt-spdnet train" MATRICES "--out m", 1, "sample 1");
}

/* Rows of noise around a centre for each class. */
static void put_vectors(size_t count, size_t classes, double noise)
{
    enum { MOST = 200, LENGTH = 40 };
    static double x[MOST][LENGTH], y[MOST];
    gsl_rng *random = SEEDED_RANDOM(3);
    for (size_t i = 0; i < count; i++) {
        y[i] = (double)(i % classes);
        for (size_t j = 0; j < LENGTH; j++)
            x[i][j] = (j == i % classes) + gsl_ran_gaussian(random, noise);
    }
    OK(array_write("x.npy", "x", 2, (size_t[]){count, LENGTH}, *x));
    OK(array_write("y.npy", "y", 1, (size_t[]){count}, y));
}

#define VECTORS "riemopt-spdnet train --features x.npy --labels y.npy --threads 1 "

Test(spdnet, a_few_samples_are_not_held_out)
{
    put_vectors(17 * 9 + 1, 17, 0.3);
    expect_exit(VECTORS "--out a", 0, "holding out nothing");
    cr_expect_null(strstr(text_of("out"), "held-out"));
    expect_done(VECTORS "--out b --validation 0.1 && " VECTORS
                        "--out c --validation 0 && cmp a b && cmp a c");
    expect_exit(VECTORS "--out a --validation 0.2", 0, "18 of them held out");
}

Test(spdnet, the_best_epoch_is_kept)
{
    put_vectors(80, 2, 3);
#define OVERFIT VECTORS "--validation 0.5 --patience 99 --batch 8 "
    expect_exit(OVERFIT "--epochs 20 --out long 2> log && cat log >&2", 0, "going back to epoch");
    expect_done(OVERFIT "--epochs $(sed -n 's/.*back to epoch \\([0-9]*\\),.*/\\1/p' log) --out "
                        "short && cmp long short");
    const char *text = text_of("log");
    const long kept = strtol(strstr(text, "back to epoch") + 13, NULL, 10);
    double losses[20];
    for (size_t i = 0; i < 20; i++)
        losses[i] = strtod(text = strstr(text, "held out: ") + 10, NULL);
    for (size_t i = 0; i < 20; i++)
        cr_expect_leq(losses[kept - 1], losses[i]);
}

Test(spdnet, no_checkpoint_is_overwritten_by_a_fresh_start)
{
    put_vectors(20, 2, 1);
    expect_done("for run in first second third; do echo $run > m.checkpoint; " VECTORS
                "--epochs 1 --out m; done; cat m.checkpoint.*");
    cr_expect_str_eq(text_of("out") + strlen(text_of("out")) - 19, "first\nsecond\nthird\n");
}

/* The run cannot end while its log is unread, for that fills the pipe. */
Test(spdnet, a_resumed_run_reads_its_table_as_the_first_did)
{
    expect_done("{ echo 0,0,0,0; for k in $(seq 8); do echo $k,1,9,$k; echo $k,9,1,2; done; } > "
                "x.csv; for k in $(seq 8); do echo a; echo b; done > y.csv; mkfifo log");
    expect_exit("riemopt-spdnet train --features x.csv --labels y.csv --header 1 --columns 2-3 "
                "--threads 1 --epochs 9999 --patience 9999 --out m 2> log & "
                "{ sed -n '/epoch 1,/q'; kill $!; cat >&2; } < log; wait $!",
                3, "interrupted");
    expect_exit("riemopt-spdnet train --resume --out m --epochs 1", 0, "16 samples");
    expect_done("echo 9,1 > new.csv; riemopt-spdnet predict --model m --features new.csv");
    cr_expect_not_null(strstr(text_of("out"), "\tb\t"), "%s", text_of("out"));
}

Test(spdnet, saved_labels_keep_their_classes_when_one_is_absent)
{
    expect_done("rm -r test/bands; riemopt-spdnet train" IMAGES "--out direct && "
                "riemopt-spdnet evaluate --model direct --images test > right");
    expect_done("riemopt-spdnet features" IMAGES "--out x.npy --out-labels y.npy && "
                "riemopt-spdnet features" FEW "--out t.npy --out-labels t.csv && " VECTORS
                "--out m");
    expect_done("riemopt-spdnet evaluate --model m --features t.npy --labels t.csv");
    cr_expect_gt(printed("accuracy"), 0.8);
    expect_done(
        "riemopt-spdnet evaluate --model direct --features t.npy --labels t.csv | cmp - right");
}

/* Each day scales the two channels anew, and the class is in their ratio. */
static void put_days(const char *path, double first, double second)
{
    enum { COUNT = 32 };
    double x[COUNT][4] = {{0}};
    for (size_t k = 0; k < COUNT; k++) {
        x[k][0] = (k < COUNT / 2 ? first : second) * (k % 2 ? 2 : 1);
        x[k][3] = 1 + 0.1 * sin((double)k);
    }
    OK(array_write(path, "x", 3, (size_t[]){COUNT, 2, 2}, *x));
}

Test(spdnet, groups_are_recentred_in_training_and_after)
{
    put_days("x.npy", 1, 9);
    put_days("t.npy", 30, 0.2);
    put_days("one.npy", 50, 50);
    expect_done("{ echo label,day; for d in Mon Tue; do for k in $(seq 8); do echo left,$d; echo "
                "right,$d; done; done; } > y.csv");
    expect_done("riemopt-spdnet train" MATRICES "--groups y.csv --out m");
#define ON "riemopt-spdnet evaluate --model m --labels y.csv --matrices "
    expect_done(ON "t.npy --groups y.csv");
    cr_expect_eq(printed("accuracy"), 1);
    expect_exit(ON "one.npy", 0, "as one group");
    cr_expect_eq(printed("accuracy"), 1);
    expect_exit("sed '2s/Mon/Sun/' y.csv > g.csv; " ON "t.npy --groups g.csv", 1,
                "'Sun': it has 1");
    expect_exit("riemopt-spdnet train" MATRICES "--epochs 1 --out m; " ON "t.npy --groups y.csv", 2,
                "without --groups");
}

Test(spdnet, a_model_keeps_its_stage_and_its_shape)
{
    tensors file = {0};
    random_resnet(&file, false);
    OK(tensors_write(&file, "resnet"));
    tensors_free(&file);
#define MAPS_OF(OPTIONS, OUT)                                                                      \
    " && riemopt-spdnet features" FEW "--size 48x32 " OPTIONS " --out " OUT
    expect_done("riemopt-spdnet train" FEW
                "--backbone resnet --size 48x32 --epochs 1 --out m" MAPS_OF("--backbone m", "a.npy")
                    MAPS_OF("--backbone resnet --stage 3", "b.npy") " && cmp a.npy b.npy");
    expect_done("riemopt-spdnet predict --model m test | cut -f2,3 > first && riemopt-spdnet "
                "predict --model m --features a.npy | cut -f2,3 | cmp - first");
    array a;
    OK(array_read("a.npy", NULL, &a));
    cr_expect(a.shape[2] == 2 && a.shape[3] == 3);
    array_free(&a);
    expect_exit("riemopt-spdnet train" FEW "--out m --size 48x", 2, "WIDTHxHEIGHT");
    expect_exit("riemopt-spdnet train" FEW "--out m --stage 4", 2, "no stage 4");
}

Test(spdnet, a_lack_of_address_space_is_an_error_and_no_endless_wait)
{
    if (shell("ulimit -v 2000000; OPENBLAS_NUM_THREADS=1 riemopt-spdnet --version") != 0)
        cr_skip_test("a sanitizer needs all the address space");
    expect_exit("ulimit -v 1000000; OPENBLAS_NUM_THREADS=1 riemopt-spdnet train --threads 9", 1,
                "OpenBLAS needs");
}

Test(spdnet, each_allocation_of_a_classifier_may_fail)
{
    expect_done("rm -r test/*/[23].ppm test/noise");
    expect_to_survive_failures("spdnet train" FEW
                               "--layers conv:4,rbf,transform:3,relu,triangle,l2 "
                               "--epochs 1 --fine-tune 1 --out m");
    expect_to_survive_failures("spdnet evaluate --model m --images test");
    expect_to_survive_failures("spdnet features" FEW "--out maps.npy");
    put_matrices(1);
    expect_to_survive_failures("spdnet train" MATRICES "--epochs 1 --out m --resume");
}

Test(spdnet, wrong_files_and_usage_are_named)
{
    expect_exit("head -c 5000 vgg.safetensors > cut; " TRAIN "--out m --backbone cut", 1,
                "cut: cut off");
    expect_exit(TRAIN "--out m --backbone train/dots/0.ppm", 1, "not a safetensors file");
    expect_exit("riemopt-spdnet predict --model vgg.safetensors test", 1, "but other weights");
    expect_exit("riemopt-spdnet predict --model " STORED "index-1 test", 1,
                "a riemopt-spdnet index");
    expect_exit("riemopt-spdnet search --index " STORED "model-1 test", 1,
                "a riemopt-spdnet model");
    cr_expect_neq(shell(TRAIN "--out vgg.safetensors"), 0);
    expect_exit(TRAIN "--out m --images train/dots", 1, "a folder of images for each class");
    expect_exit(TRAIN "--out m --layers rbf", 2, "must end in a vector");
    expect_exit(TRAIN, 2, "--out");
    expect_exit("riemopt-spdnet fit", 2, "not 'fit'");
}

Test(spdnet, stored_files_of_version_1_give_their_answers)
{
    expect_done("riemopt-spdnet predict --model " STORED "model-1 " STORED "query.ppm");
    cr_expect_float_eq(printed("\tdots\t"), 0.9035, 1e-3);
    expect_done("riemopt-spdnet search --index " STORED "index-1 " STORED "query.ppm");
    cr_expect_float_eq(printed("\t1\ttrain/dots/1.ppm\t"), 0.1477, 1e-3);
    expect_done("cp " STORED "checkpoint-1 m.checkpoint && riemopt-spdnet train --matrices " STORED
                "matrices.npy --labels " STORED "labels.csv --out m --resume --epochs 4");
    cr_expect(strstr(text_of("err"), "epoch 3,") && !strstr(text_of("err"), "epoch 2,"));
    cr_expect(strstr(text_of("err"), "epoch 4, rate 0.1: loss 0.190"), "%s", text_of("err"));
}

Test(spdnet, stored_files_of_version_2_give_their_answers)
{
    expect_done("riemopt-spdnet predict --model " STORED "model-2 " STORED "query.ppm");
    cr_expect_float_eq(printed("\tdots\t"), 0.9094, 1e-3);
    expect_done("riemopt-spdnet search --box 2,2,10,10 --index " STORED "index-2 " STORED
                "query.ppm");
    cr_expect_float_eq(printed("\t1\ttrain/dots/1.ppm\t"), 0.0547, 1e-3);
    expect_done("cp " STORED "matrices.npy " STORED "labels.csv . && cp " STORED
                "checkpoint-2 m.checkpoint");
    expect_exit("riemopt-spdnet train --out m --resume --epochs 9", 0, "epoch 9, rate 0.05");
    cr_expect_null(strstr(text_of("err"), "epoch 3,"));
#define MEASURE " && riemopt-spdnet evaluate --model m --matrices matrices.npy --labels labels.csv"
    expect_done("true" MEASURE);
    const double resumed = printed("loss");
    expect_done("riemopt-spdnet train --matrices matrices.npy --labels labels.csv --out m --rate "
                "0.05 --epochs 9 --patience 99" MEASURE);
    cr_expect_float_eq(printed("loss"), resumed, 1e-3);
}

/* riemopt-spdnet as a user runs it. */
#include "demos/lib/nn/support.h"

#include <math.h>

#define IMAGES " --images train --backbone vgg.safetensors --size 32 "
#define TRAIN "riemopt-spdnet train" IMAGES "--layers conv:16,rbf,transform:12,triangle,power,l2 "
#define INDEX "riemopt-spdnet index" IMAGES "--channels 8 "
#define STORED SOURCE_DIR "/tests/demos/spdnet/stored/"

static void set_up(void)
{
    enter_scratch();
    setenv("OMP_WAIT_POLICY", "passive", 1);
    put_backbone();
    put_textures("train", 10, 1);
    put_textures("test", 4, 2);
}

TestSuite(spdnet, .init = set_up, .fini = leave_scratch);

static void expect_done(const char *line)
{
    expect_exit(line, 0, "");
}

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
#define LONG_RUN TRAIN "--epochs 6 --fine-tune 3 --batch 8 --patience 9 "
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
    expect_done(LONG_RUN "--threads $(test -e b && echo 2 || echo 1) --out b --resume && cmp a b");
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

Test(spdnet, labels_may_have_a_header_and_an_index)
{
    put_matrices(1);
    expect_done("riemopt-spdnet train" MATRICES "--epochs 1 --out a");
    expect_done(
        "{ echo id,label; grep -n . y.csv | tr : ,; } > z.csv && riemopt-spdnet train" MATRICES
        "--labels z.csv --epochs 1 --out b && cmp a b");
    expect_exit("paste y.csv y.csv > z.csv; riemopt-spdnet train" MATRICES "--labels z.csv --out b",
                1, "labels are one column");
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

Test(spdnet, a_lack_of_address_space_is_an_error_and_no_endless_wait)
{
    if (shell("ulimit -v 2000000; OPENBLAS_NUM_THREADS=1 riemopt-spdnet --version") != 0)
        cr_skip_test("a sanitizer needs all the address space");
    expect_exit("ulimit -v 1000000; OPENBLAS_NUM_THREADS=1 riemopt-spdnet train --threads 9", 1,
                "OpenBLAS needs");
}

#define FEW " --images test --backbone vgg.safetensors --size 32 "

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

Test(spdnet, each_allocation_of_a_search_may_fail)
{
    expect_done("rm -r test/*/[23].ppm test/noise");
    put_text("boxes.csv", "dots/1.ppm,4,8,20,20\n");
    expect_to_survive_failures("spdnet index" FEW "--channels 4 --proposals boxes.csv --out index");
    expect_to_survive_failures("spdnet search --index index test/dots/0.ppm");
    expect_to_survive_failures("spdnet evaluate --index index");
}

Test(spdnet, search_finds_the_query_and_its_kind)
{
    expect_exit(INDEX "--out index", 0, "30 descriptors of 29 numbers");
    expect_done("riemopt-spdnet search --index index --top 99 --plot s.svg train/dots/3.ppm");
    cr_expect_lt(printed("train/dots/3.ppm\t1\ttrain/dots/3.ppm\t"), 1e-5);
    cr_expect(strstr(text_of("out"), "\t30\t") && !strstr(text_of("out"), "\t31\t"));
    expect_done("riemopt-spdnet evaluate --index index --images test --expand 2");
    cr_expect(printed("queries") == 12 && printed("mAP") > 0.6 && printed("rank-10") == 1);
    expect_done("rm -r train/bands train/noise train/dots/[1-9].ppm; " INDEX "--out one && "
                "riemopt-spdnet search --index one test/dots/0.ppm");
    cr_expect_gt(printed("\t1\ttrain/dots/0.ppm\t"), 0);
}

Test(spdnet, instance_search_reports_the_box)
{
    put_text("boxes.csv",
             "image,x,y,w,h,p\r\n\"dots/3.ppm\",4,8,20,99,1\r\nbands/0.ppm,0,0,1,1\r\n");
    expect_done(INDEX "--regions 2 --proposals boxes.csv --out index");
#define FIND(BOX) "riemopt-spdnet search --index index --top 1 train/dots/3.ppm --box " BOX
    expect_done(FIND("4,8,20,24") " | grep 'dots/3.ppm.0.000000.4,8,20,24$'");
    expect_done(FIND("16,8,16,16") " | grep 'dots/3.ppm.0.000000.16,8,16,16$'");
    put_text("boxes.csv",
             "Run 7, of 2024\n;h;w;y;x;file\n0;99;20;8;4,0;dots/3.ppm\n1;1;1;0;0;bands/0.ppm\n");
    expect_done(INDEX "--regions 2 --proposals boxes.csv --out again && cmp index again");
    expect_exit(FIND("40,0,5,5"), 1, "covers nothing");
    const char *const cases[][2] = {
        {"3.ppm,0,0,9,9\n", "3 images are called"},
        {"dots/3.ppm 0 0 9 9\ncat.png 0 0 9 9\n", "line 2: 'cat.png'"},
        {"name,x1,y1,x2,y2\n", "no column is headed x"},
        {"dots/3.ppm,0,NA,9,9\ndots/3.ppm,0,0,9,9\n", "line 1: y is 'NA'"},
        {"dots/3.ppm,0,0,9\n", "line 1"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_text("boxes.csv", cases[i][0]);
        expect_exit(INDEX "--proposals boxes.csv --out index", 1, cases[i][1]);
    }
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

/* riemopt-spdnet index, search and evaluate, as a user runs them. */
#include "demos/spdnet/support.h"

#include <math.h>

#define INDEX "riemopt-spdnet index" IMAGES "--channels 8 "
#define EVALUATE "riemopt-spdnet evaluate --index index "

TestSuite(search, .init = enter_with_textures, .fini = leave_scratch);

Test(search, each_allocation_of_a_search_may_fail)
{
    expect_done("rm -r test/*/[23].ppm test/noise");
    put_text("boxes.csv", "dots/1.ppm,4,8,20,20\n");
    expect_to_survive_failures("spdnet index" FEW "--channels 4 --proposals boxes.csv --out index");
    expect_to_survive_failures("spdnet search --index index test/dots/0.ppm");
    expect_to_survive_failures("spdnet evaluate --index index");
    put_text("junk.csv", "dots/1.ppm,dots/0.ppm\n");
    expect_to_survive_failures(
        "spdnet evaluate --index index --images test --boxes boxes.csv --ignore junk.csv");
}

Test(search, search_finds_the_query_and_its_kind)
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

Test(search, instance_search_reports_the_box)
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
        {"dots/3.ppm,0,NA,9,9\ndots/3.ppm,0,0,9,9\n", "line 1, column 3: 'NA'"},
        {"dots/3.ppm,0,0,9\n", "line 1"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_text("boxes.csv", cases[i][0]);
        expect_exit(INDEX "--proposals boxes.csv --out index", 1, cases[i][1]);
    }
}

/* Adds `share` of the mean of each map of `path`, over its square from `first` to `end` of a side.
 */
static size_t add_means(const char *path, double first, double end, double share, double *sums)
{
    array a;
    OK(array_read(path, NULL, &a));
    const size_t channels = a.shape[1], side = a.shape[2], from = (size_t)(first * (double)side),
                 count = (size_t)(end * (double)side) - from;
    for (size_t c = 0; c < channels; c++)
        for (size_t i = from; i < from + count; i++)
            for (size_t j = from; j < from + count; j++)
                sums[c] += share * a.values[(c * side + i) * side + j] / (double)(count * count);
    array_free(&a);
    return channels;
}

Test(search, a_region_is_the_mean_of_its_crop_and_its_cut)
{
    enum { SIDE = 32, HEADER = 13, ROW = 3 * SIDE, MOST = 64 };
    unsigned char whole[HEADER + SIDE * ROW], part[HEADER + 16 * 48] = "P6\n16 16\n255\n";
    memcpy(whole, text_of("train/dots/3.ppm"), sizeof whole);
    for (size_t y = 0; y < 16; y++)
        memcpy(part + HEADER + y * 48, whole + HEADER + (y + 8) * ROW + 24, 48);
    put_bytes("part.ppm", part, sizeof part);
    put_text("boxes.csv", "3,8,8,16,16\n");
#define WITH " --backbone vgg.safetensors --threads 1 "
    expect_done("mkdir one two && cp train/dots/3.ppm one && mv part.ppm two && "
                "riemopt-spdnet features --images one --size 256 --out whole.npy" WITH "&& "
                "riemopt-spdnet features --images two --size 224 --out part.npy" WITH "&& "
                "riemopt-spdnet index --images one --size 256 --channels 0 --layers average "
                "--proposals boxes.csv --out index" WITH);
    double wanted[MOST] = {0}, length = 0;
    add_means("part.npy", 0, 1, 2. / 3, wanted);
    const size_t channels = add_means("whole.npy", 0.25, 0.75, 1. / 3, wanted);
    float found[2 * MOST];
    tensors file = {0};
    OK(tensors_read(&file, "index"));
    OK(tensors_get(&file, "descriptors", TENSOR_F32, DIMENSIONS(2, channels), found));
    tensors_free(&file);
    for (size_t c = 0; c < channels; c++)
        length = hypot(length, wanted[c]);
    for (size_t c = 0; c < channels; c++)
        cr_expect_float_eq(found[channels + c], wanted[c] / length, 1e-5);
}

Test(search, a_query_is_not_its_own_match_under_any_name)
{
    expect_done("mv train/dots/[0-4].ppm train/noise/9.ppm . && mv [0-4].ppm train/bands/ && "
                "mv 9.ppm train/dots/x.ppm && cp -r train copy && " INDEX "--out index && " EVALUATE
                "> alone");
    expect_exit(EVALUATE "--images copy > given && cmp alone given && cat given", 0,
                "holds 25 of the 25 queries");
    cr_expect_lt(printed("rank-1"), 0.99);
    expect_done("riemopt-spdnet features" IMAGES "--out x.npy --out-labels y.npy && riemopt-spdnet "
                "index --features x.npy --labels y.npy --channels 8 --out index && " EVALUATE
                "--features x.npy --labels y.npy | cmp - alone");
}

Test(search, a_stray_image_is_a_distractor)
{
    expect_done(INDEX "--dimensions 0 --channels 0 --out index && " EVALUATE);
    const double clean = printed("mAP");
    expect_exit("cp train/dots/0.ppm train/cover.ppm && " INDEX
                "--dimensions 0 --channels 0 --out index",
                0, "train/cover.ppm");
    expect_done(EVALUATE);
    cr_expect(printed("queries") == 30 && printed("mAP") < clean && printed("mAP") > clean - 0.1);
}

/* Sum pooling ranks the query's copies first, then the other dots, and the bands last. */
static void put_people(void)
{
    expect_done("mkdir gallery query && cp train/dots/0.ppm query/0007_c1s1_0.ppm && cd gallery && "
                "for n in 0007_c1s1_1 -1_c2s1_2 0000_c2s1_3 0009_c1s1_4; do "
                "{ printf 'P6\\n# %s\\n' $n; tail -c +4 ../train/dots/0.ppm; } > ./$n.ppm; done && "
                "cp ../train/bands/0.ppm 0007_c3s1_5.ppm");
}

#define PEOPLE                                                                                     \
    "riemopt-spdnet index --images gallery --backbone vgg.safetensors --size 16x32 "               \
    "--channels 0 --dimensions 0 --layers average,l2 --out index "

Test(search, people_are_scored_by_the_rule_of_market_1501)
{
    put_people();
    expect_exit(PEOPLE "&& " EVALUATE "--images query", 0, "from their own camera");
    cr_expect_float_eq(printed("mAP"), 1. / 3, 1e-4); /* after the distractor and person 9 */
    expect_done(EVALUATE "--images query --any-camera");
    cr_expect_float_eq(printed("mAP"), (1. / 2 + 2. / 4) / 2, 1e-4);
    put_text("junk.csv", "query,image\n0007_c1s1_0,0009_c1s1_4\n");
    expect_done(EVALUATE "--images query --ignore junk.csv");
    cr_expect_float_eq(printed("mAP"), 1. / 2, 1e-4);
    put_text("junk.csv", "0007_c1s1_0,0009_c1s1_5\n");
    expect_exit(EVALUATE "--images query --ignore junk.csv", 1, "line 1: '0009_c1s1_5' is not");
}

Test(search, a_table_gives_identities_and_cameras_in_any_order)
{
    put_people();
    put_text("g.csv", "camera,image,identity\nhall,e.ppm,Bo\nyard,d.ppm,Al\nhall,c.ppm,Al\n");
    put_text("q.csv", "image,identity,camera\nq.ppm,Al,hall\n");
    expect_done("mv query/* query/q.ppm && cd gallery && rm ./-1* && mv 0000* b.ppm && "
                "mv 0007_c1* c.ppm && mv 0007* d.ppm && mv 0009* e.ppm");
    expect_exit(PEOPLE "--labels g.csv && " EVALUATE "--images query --labels q.csv", 0,
                "no class, such as gallery/b.ppm");
    cr_expect_float_eq(printed("mAP"), 1. / 3, 1e-4);
    expect_exit("echo hall,q.ppm,Al >> g.csv && " PEOPLE "--labels g.csv && " EVALUATE
                "--images query --labels g.csv",
                0, "3 of 4 rows that name other images");
    cr_expect_float_eq(printed("mAP"), 1. / 3, 1e-4);
    expect_exit(PEOPLE "--labels q.csv", 1, "line 2: 'q.ppm' is not among");
}

Test(search, a_query_is_cut_to_its_box)
{
    expect_done(
        "mkdir -p query/dots && { printf 'P6 32 128 255\\n'; for f in dots/0 bands/0 bands/1 "
        "bands/2; do tail -c 3072 train/$f.ppm; done; } > query/dots/q.ppm && " INDEX
        "--out index");
    put_text("boxes.csv", "q.ppm,0,0,32,32\n");
    expect_done(EVALUATE "--images query --boxes boxes.csv");
    const double on_dots = printed("mAP");
    cr_expect_eq(printed("rank-1"), 1);
    put_text("boxes.csv", "q.ppm,0,32,32,32\n");
    expect_done(EVALUATE "--images query --boxes boxes.csv");
    cr_expect(printed("rank-1") == 0 && printed("mAP") < on_dots);
    put_text("boxes.csv", "q.ppm,0,32,32,32\nq.ppm,0,0,9,9\n");
    expect_exit(EVALUATE "--images query --boxes boxes.csv", 1, "has a box already");
}

Test(search, a_siamese_layer_gives_the_distances)
{
    OK(array_write("x.npy", "x", 2, (size_t[]){2, 2}, (double[]){1, 0, 0, 2}));
    OK(array_write("a.npy", "a", 2, (size_t[]){3, 2}, (double[]){2, 0, 0, 2, 1, 0}));
    expect_done("riemopt-spdnet index --features x.npy --metric a.npy --out index && "
                "riemopt-spdnet search --index index --features x.npy");
    /* The rows become (3, 0) and (1, 4). */
    cr_expect_float_eq(printed("0\t2\t1\t"), sqrt(2 - 2 / sqrt(17)), 1e-6);
    expect_exit("riemopt-spdnet index" IMAGES "--metric a.npy --out index", 1, "has 65 rows");
}

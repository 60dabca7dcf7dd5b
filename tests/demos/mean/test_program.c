#include "config.h"

#include "demos/support.h"

#include <math.h>
#include <string.h>

TestSuite(mean, .init = enter_scratch, .fini = leave_scratch);

/* These commute, with eigenvalues (1, 4) and (9, 16), so their mean has (3, 8). */
static const double PAIR[] = {2.5, 1.5, 1.5, 2.5, 12.5, 3.5, 3.5, 12.5};
static const double MEAN[] = {5.5, 2.5, 2.5, 5.5};

static void put_stack(size_t count, size_t n, const double *values)
{
    cr_assert_eq(array_write("a.npy", "A", 3, (size_t[]){count, n, n}, values), RO_OK);
}

Test(mean, a_stack_gives_the_geometric_mean)
{
    put_stack(2, 2, PAIR);
    expect_exit("riemopt-mean a.npy --out m.npy", 0, "2 matrices of 2 x 2");
    expect_array("m.npy", NULL, "2 x 2", MEAN, 1e-13);
    expect_exit("cat a.npy | riemopt-mean - --out piped.npy", 0, "standard input");
    expect_array("piped.npy", NULL, "2 x 2", MEAN, 1e-13);
}

Test(mean, weights_count)
{
    put_stack(2, 2, PAIR);
    cr_assert_eq(array_write("w.npy", "w", 1, (size_t[]){2}, (double[]){3, 1}), RO_OK);
    expect_exit("riemopt-mean a.npy --weights w.npy --out m.npy", 0, "");
    const double low = sqrt(3), high = 4 * sqrt(2), sum = (high + low) / 2, rest = high - sum;
    expect_array("m.npy", NULL, "2 x 2", (double[]){sum, rest, rest, sum}, 1e-13);
    expect_exit("riemopt-mean --weights w.npy", 1, "w.npy: there are 2 weights");
}

Test(mean, the_median_and_other_metrics)
{
    put_stack(3, 1, (double[]){1, 4, 1e6});
    expect_exit("riemopt-mean a.npy --median --out m.npy", 0, "");
    expect_array("m.npy", NULL, "1 x 1", (double[]){4}, 1e-9);
    put_stack(2, 1, (double[]){1, 9});
    expect_exit("riemopt-mean a.npy --metric bures-wasserstein --out m.npy", 0, "");
    expect_array("m.npy", NULL, "1 x 1", (double[]){4}, 1e-12);
}

#if HAVE_CSV
Test(mean, tables_in_both_layouts_and_the_printed_result)
{
    put_text("rows.csv", "2.5,1.5,1.5,2.5\n12.5,3.5,3.5,12.5\n");
    put_text("stacked.txt", "2.5 1.5\n1.5 2.5\n\n12.5 3.5\n3.5 12.5\n");
    expect_exit("riemopt-mean rows.csv > m.txt", 0, "2 matrices");
    expect_array("m.txt", NULL, "2 x 2", MEAN, 1e-13);
    expect_exit("riemopt-mean stacked.txt --out m.csv", 0, "2 matrices");
    expect_array("m.csv", NULL, "2 x 2", MEAN, 1e-13);
    expect_exit("cat rows.csv rows.csv | riemopt-mean -", 0, "4 matrices of 2 x 2");
    expect_exit("printf '4,1,0,0\\n1,4,0,0\\n0,0,4,1\\n0,0,1,4' | riemopt-mean -", 0, "1 matrix");
    expect_exit("echo 1.5,2,3 | riemopt-mean -", 1, "no set of square matrices");
}
#endif

Test(mean, rounding_is_forgiven_and_asymmetry_is_not)
{
    put_stack(1, 2, (double[]){2, 1, 1.00001, 2});
    expect_exit("riemopt-mean a.npy --out m.npy", 0, "");
    expect_array("m.npy", NULL, "2 x 2", (double[]){2, 1.000005, 1.000005, 2}, 1e-14);
    put_stack(1, 2, (double[]){2.01, 1.23, 1.24, 2.57});
    expect_exit("riemopt-mean a.npy", 0, "");
    put_stack(2, 2, (double[]){2, 1, 1, 2, 2, 1, 1.1, 2});
    expect_exit("riemopt-mean a.npy", 1,
                "a.npy: sample 1 (counting from 0): the matrix is not sym");
}

Test(mean, too_few_observations_need_shrinkage)
{
    put_stack(2, 2, (double[]){2, 1, 1, 2, 0.1, 0.3, 0.3, 0.9});
    put_text("m.npy", "earlier");
    expect_exit("riemopt-mean a.npy --out m.npy", 1,
                "sample 1 (counting from 0): the matrix is sin");
    cr_expect(strstr(text_of("err"), "--shrinkage") && !strstr(text_of("err"), "--reduce"));
    cr_expect_str_eq(text_of("m.npy"), "earlier");
    put_stack(1, 2, (double[]){1, 1, 1, 1});
    expect_exit("riemopt-mean a.npy --shrinkage 0.25 --out m.npy", 0, "");
    expect_array("m.npy", NULL, "2 x 2", (double[]){1, 0.75, 0.75, 1}, 1e-14);
    put_stack(1, 2, (double[]){1, 2, 2, 1});
    expect_exit("riemopt-mean a.npy", 1, "negative eigenvalue");
}

/* The eigenvalues are (1000, 1, 0) and (1000, 4, 0), and the null vector is (0, 0.8, -0.6). */
Test(mean, a_shared_null_space_is_left_out_and_nothing_else_changes)
{
    put_stack(2, 3,
              (double[]){1000, 0, 0, 0, 0.36, 0.48, 0, 0.48, 0.64, 1000, 0, 0, 0, 1.44, 1.92, 0,
                         1.92, 2.56});
    expect_exit("riemopt-mean a.npy", 1, "--reduce");
    cr_expect_not(strstr(text_of("err"), "--shrinkage"));
    expect_exit("riemopt-mean a.npy --reduce --out m.npy --distances d.npy", 0,
                "span 2 of their 3");
    expect_array("m.npy", NULL, "3 x 3", (double[]){1000, 0, 0, 0, 0.72, 0.96, 0, 0.96, 1.28},
                 1e-10);
    expect_array("d.npy", NULL, "2 x 2", (double[]){0, log(4), log(4), 0}, 1e-12);
}

Test(mean, triangles_and_complex_matrices)
{
    cr_assert_eq(array_write("u.npy", "A", 2, (size_t[]){1, 6}, (double[]){9, 1, 2, 8, 3, 7}),
                 RO_OK);
    put_stack(1, 3, (double[]){9, 1, 2, 0, 8, 3, 0, 0, 7});
    for (const char **line = (const char *[]){"riemopt-mean u.npy --upper --out m.npy",
                                              "riemopt-mean a.npy --upper --out m.npy", NULL};
         *line; line++) {
        expect_exit(*line, 0, "1 matrix of 3 x 3");
        expect_array("m.npy", NULL, "3 x 3", (double[]){9, 1, 2, 1, 8, 3, 2, 3, 7}, 1e-13);
    }
    expect_exit("riemopt-mean a.npy", 1, "--upper");
    put_stack(1, 2, (double[]){2, 1, 0.5, 2});
    expect_exit("riemopt-mean a.npy --upper", 1, "would lose");

    /* PAIR, with its second variable turned by i. */
    const array z = {2,
                     {2, 3},
                     (double[]){2.5, 0, 0, 1.5, 2.5, 0, 12.5, 0, 0, 3.5, 12.5, 0},
                     .is_complex = true};
    cr_assert_eq(array_save("z.npy", "Z", &z, NULL), RO_OK);
    expect_exit("riemopt-mean z.npy --upper --out m.npy", 0, "complex");
    expect_array("m.npy", &(read_request){.complex_numbers = true}, "2 x 2",
                 (double[]){5.5, 0, 0, 2.5, 0, -2.5, 5.5, 0}, 1e-13);
}

Test(mean, time_series_along_either_axis)
{
    const double covariance[] = {1, 0.5, 0.5, 3.5};
    cr_assert_eq(
        array_write("x.npy", "X", 3, (size_t[]){1, 2, 4}, (double[]){1, 3, 1, 3, 0, 3, -1, -2}),
        RO_OK);
    cr_assert_eq(
        array_write("t.npy", "X", 3, (size_t[]){1, 4, 2}, (double[]){1, 0, 3, 3, 1, -1, 3, -2}),
        RO_OK);
    expect_exit("riemopt-mean x.npy --series --estimator sample --out m.npy", 0, "");
    expect_array("m.npy", NULL, "2 x 2", covariance, 1e-13);
    expect_exit("riemopt-mean t.npy --series", 1, "--channels 2");
    expect_exit("riemopt-mean t.npy --series --channels 2 --estimator sample --out m.npy", 0, "");
    expect_array("m.npy", NULL, "2 x 2", covariance, 1e-13);
    double shrunk[4];
    cr_assert_eq(ro_covariance_estimate(2, false, 1, 4, (double[]){1, 3, 1, 3, 0, 3, -1, -2},
                                        "estimator=ledoit-wolf", shrunk, NULL),
                 RO_OK);
    expect_exit("riemopt-mean x.npy --series --out m.npy", 0, "");
    expect_array("m.npy", NULL, "2 x 2", shrunk, 1e-13);
}

#if HAVE_CSV
/* Diagonal matrices, on which the geometry is that of the logarithms of their entries. */
static void put_diagonals(const char *path, size_t count, const double *diagonals)
{
    double values[4 * 4] = {0};
    for (size_t i = 0; i < 2 * count; i++)
        values[i / 2 * 4 + i % 2 * 3] = diagonals[i];
    cr_assert_eq(array_write(path, "A", 3, (size_t[]){count, 2, 2}, values), RO_OK);
}

static void put_study(void)
{
    put_diagonals("a.npy", 4, (double[]){1, 1, 16, 1, 4, 16, 64, 16});
    put_diagonals("b.npy", 3, (double[]){2, 3, 30, 5, 9, 4});
    put_text("l.csv", "day,side\n1,=left\n1,right\n2,=left\n2,right\n");
    put_text("t.csv", "side\n=left\nright\n=left\n");
}

#define STUDY "mean a.npy --labels l.csv --label-column side --test b.npy --test-labels t.csv "
#define OUTPUTS                                                                                    \
    "--class-means c.npy --tangent f.npy --test-tangent g.npy --distances d.npy --recentred "      \
    "r.npy --group-column day --predictions p.csv"

Test(mean, the_outputs_match_the_closed_form)
{
    put_study();
    expect_exit("riemopt-" STUDY OUTPUTS, 0, "2 classes");
    cr_expect(strstr(text_of("out"), "accuracy\t0.666667\t2 of 3\ntrue \\ "
                                     "nearest\t'=left\tright\n'=left\t1\t1\nright\t0\t1\n"),
              "%s", text_of("out"));
    cr_expect_str_eq(text_of("p.csv"), "label\n'=left\nright\nright\n");
    expect_array("c.npy", NULL, "2 x 2 x 2", (double[]){2, 0, 0, 4, 32, 0, 0, 4}, 1e-12);
    const double h = log(2), a = 4 * h, b = sqrt(20) * h,
                 c = sqrt(52) * h; /* the mean is diag(8, 4) */
    expect_array("f.npy", NULL, "4 x 3",
                 (double[]){-3 * h, 0, -2 * h, h, 0, -2 * h, -h, 0, 2 * h, 3 * h, 0, 2 * h}, 1e-12);
    expect_array("g.npy", NULL, "3 x 3",
                 (double[]){-2 * h, 0, log(0.75), log(3.75), 0, log(1.25), log(1.125), 0, 0},
                 1e-12);
    expect_array("d.npy", NULL, "4 x 4", (double[]){0, a, b, c, a, 0, b, b, b, b, 0, a, c, b, a, 0},
                 1e-12);
    expect_array("r.npy", NULL, "4 x 2 x 2",
                 (double[]){0.25, 0, 0, 1, 4, 0, 0, 1, 0.25, 0, 0, 1, 4, 0, 0, 1}, 1e-12);

    put_text("w.csv", "day,weight\n1,0\n1,1\n2,1\n2,0\n");
    expect_exit("riemopt-" STUDY "--weights w.csv --class-means c.npy --recentred r.npy", 0, "");
    expect_array("c.npy", NULL, "2 x 2 x 2", (double[]){4, 0, 0, 16, 16, 0, 0, 1}, 1e-12);
    expect_array("r.npy", NULL, "4 x 2 x 2",
                 (double[]){0.125, 0, 0, 0.25, 2, 0, 0, 0.25, 0.5, 0, 0, 4, 8, 0, 0, 4}, 1e-12);
    put_text("t.csv", "side\nleft\nright\nleft\n");
    expect_exit("riemopt-" STUDY, 1, "'left', which no fitted one has");
    expect_exit("riemopt-mean a.npy --test b.npy", 2, "need --labels");
}

Test(mean, each_allocation_of_a_study_may_fail)
{
    put_study();
    expect_to_survive_failures(STUDY OUTPUTS " --reduce --names");
}

Test(mean, a_file_for_each_matrix)
{
    cr_assert_eq(shell("mkdir -p f/x f/y"), 0);
    put_text("f/x/a.csv", ",u,v\nu,2.5,1.5\nv,1.5,2.5\n");
    put_text("f/y/b.txt", "12.5 3.5\n3.5 12.5\n");
    put_text("list.txt", "f/y/b.txt\nf/x/a.csv\n");
    expect_exit("riemopt-mean f --out m.csv --names --class-means c.npy", 0, "2 classes: x, y");
    cr_expect(strstr(text_of("m.csv"), ",u,v\nu,5."));
    expect_array("m.csv", NULL, "2 x 2", MEAN, 1e-13);
    expect_array("c.npy", NULL, "2 x 2 x 2", PAIR, 1e-13);
    expect_exit(
        "riemopt-mean f/x/a.csv f/y/b.txt --out m.npy && riemopt-mean --list list.txt --out n.npy",
        0, "2 files");
    expect_array("m.npy", NULL, "2 x 2", MEAN, 1e-13);
    expect_array("n.npy", NULL, "2 x 2", MEAN, 1e-13);
    expect_exit("riemopt-mean f --out f/y/b.txt", 2, "would replace the input");
    put_text("f/y/c.csv", ",v,u\nv,2,1\nu,1,3\n");
    expect_exit("riemopt-mean f", 1, "f/y/c.csv: it has 'v' where the first file has 'u'");
}
#endif

Test(mean, counts_are_not_taken_for_images)
{
    enum { N = 8, SIZE = 3 * N * N };
    unsigned char triangles[SIZE], directed[SIZE], smooth[SIZE];
    for (size_t k = 0; k < SIZE; k++) {
        const size_t i = k / N % N, j = k % N;
        directed[k] = (unsigned char)(1 + (37 * i * i + 111 * j * j + 53 * k) % 250);
        triangles[k] = j >= i ? (unsigned char)(200 + j) : 0;
        smooth[k] = (unsigned char)(25 * i + directed[k] / 16);
    }
    put_npy("a.npy", "|u1", false, "3, 8, 8", triangles, SIZE);
    expect_exit("riemopt-mean a.npy", 1, "--upper");
    put_npy("a.npy", "|u1", false, "3, 8, 8", directed, SIZE);
    expect_exit("riemopt-mean a.npy", 1, "--images");
    put_npy("a.npy", "|u1", false, "3, 8, 8", smooth, SIZE);
    expect_exit("riemopt-mean a.npy", 0, "descriptor");
}

enum { SIDE = 128, PIXELS = SIDE * SIDE, INNER = (SIDE - 2) * (SIDE - 2) };

/* The descriptor by its definition, in two passes. */
static void describe(const unsigned char *image, double covariance[25])
{
    static double f[INNER][5];
    double mean[5] = {0};
    for (size_t k = 0; k < INNER; k++) {
        const unsigned char *p = image + (k / (SIDE - 2) + 1) * SIDE + k % (SIDE - 2) + 1;
        const double raw[] = {*p, (p[1] - p[-1]) / 2.0, (p[SIDE] - p[-SIDE]) / 2.0,
                              p[1] + p[-1] - 2 * *p, p[SIDE] + p[-SIDE] - 2 * *p};
        for (size_t i = 0; i < 5; i++)
            mean[i] += (f[k][i] = fabs(raw[i]) / 255) / INNER;
    }
    for (size_t k = 0; k < INNER; k++)
        for (size_t e = 0; e < 25; e++)
            covariance[e] +=
                (f[k][e / 5] - mean[e / 5]) * (f[k][e % 5] - mean[e % 5]) / (INNER - 1);
}

Test(mean, images_become_descriptors)
{
    static unsigned char image[PIXELS];
    for (size_t i = 0; i < PIXELS; i++)
        image[i] = (unsigned char)(i * i / 7 % 251);
    double descriptor[25] = {0};
    describe(image, descriptor);
    put_npy("a.npy", "|u1", false, "1, 128, 128", image, sizeof image);
    expect_exit("riemopt-mean a.npy", 1, "--images"); /* as rough as a directed graph */
    expect_exit("riemopt-mean a.npy --images --matrices d.npy", 0, "descriptor");
    expect_array("d.npy", NULL, "1 x 5 x 5", descriptor, 1e-13);
#if HAVE_MAGICK
    expect_exit("mkdir f; touch f/notes.txt; (echo P5 128 128 255; tail -c 16384 a.npy) > f/a.pgm;"
                "riemopt-mean f --out m.npy",
                0, "passed over f/notes.txt");
    expect_array("m.npy", NULL, "5 x 5", descriptor, 1e-13);
    expect_exit("echo P2 2 2 255 7 7 7 7 > f/flat.pgm; riemopt-mean f", 1,
                "f/flat.pgm: the matrix");
#endif
}

Test(mean, wrong_usage_is_found_before_the_input_is_read)
{
    static const char *const cases[][2] = {
        {"--frob", "unknown flag --frob"},
        {"--out", "--out needs a value"},
        {"--shrinkage 2", "at most 1"},
        {"--metric nonsense", "nonsense"},
        {"--solver sgd,newton-ish", "no solver 'newton-ish'"},
        {"--set toll=1", "\"tol\""},
        {"--set tol", "key=value"},
        {"--set tol=tiny", "not a number"},
        {"--solver cg --set momentum=0.5", "for other solvers"},
        {"--solver cg --set nag.step=1", "nag is not among"},
        {"--solver cg,nag --set trace=t.dat", "a trace of its own"},
        {"--out m.doc", "must end in"},
        {"--plot m.doc", "must end in"},
        {"--out m.npy --matrices m.npy", "two outputs"},
        {"--series --estimator best", "best"},
        {"--series --upper", "one of"},
        {"--predictions p.csv", "need --test"},
        {"--index maybe", "takes yes|no"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char line[128];
        snprintf(line, sizeof line, "riemopt-mean absent.npy %s", cases[i][0]);
        expect_exit(line, 2, cases[i][1]);
    }
    expect_exit("riemopt-mean absent.npy --out nowhere/m.npy", 1, "cannot write nowhere/m.npy");
    expect_exit("touch a.npy; riemopt-mean a.npy --out ./a.npy", 2, "would replace the input");
}

Test(mean, settings_reach_the_solvers_that_take_them)
{
    put_stack(2, 2, PAIR);
    expect_exit("riemopt-mean a.npy --solver nag,cg --set momentum=0.5 --set nag.max_iterations=1 "
                "--set 'cg.trace=a \"b\".dat' --out m.npy --plot p.svg",
                0, "start is random");
    cr_expect(strstr(text_of("out"), ro_stop_name(RO_STOP_ITERATIONS)));
    cr_expect(strstr(text_of("p.svg.dat"), "# nag\n") && strstr(text_of("p.svg.dat"), "# cg\n"));
    cr_expect(*text_of("a \"b\".dat"));
    expect_array("m.npy", NULL, "2 x 2", MEAN, 1e-7);
}

Test(mean, a_limit_or_an_interrupt_saves_the_best_point)
{
    expect_exit("riemopt-mean --solver sgd --set start=random,max_iterations=1 --out a.npy", 3,
                "did not converge");
    /* The trace appears once the solve has begun. */
    expect_exit("riemopt-mean --solver sgd --set 'tol=0 max_iterations=1000000 trace=t' --out b.npy"
                "& while kill -0 $! && ! test -s t; do sleep 0.02; done; kill -INT $!; wait $!",
                3, "interrupted");
    expect_exit("riemopt-mean --out m.npy", 0, "built-in example");
    array mean;
    cr_assert_eq(array_read("m.npy", NULL, &mean), RO_OK);
    expect_array("b.npy", NULL, "8 x 8", mean.values, 0.1 * mean.values[0]);
    expect_array("a.npy", NULL, "8 x 8", mean.values, mean.values[0]);
    array_free(&mean);
}

Test(mean, each_allocation_may_fail)
{
    put_stack(2, 2, PAIR);
    cr_assert_eq(array_write("w.npy", "w", 1, (size_t[]){2}, (double[]){3, 1}), RO_OK);
    expect_to_survive_failures("mean a.npy --weights w.npy --set tol=1e-9 --out m.npy");
    put_npy("images.npy", "|u1", false, "1, 4, 4", "a smooth picture", 16);
    expect_to_survive_failures("mean images.npy --images --shrinkage 0.1 --solver cg,bb");
}

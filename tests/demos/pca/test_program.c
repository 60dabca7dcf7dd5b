#include "config.h"

#include "demos/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

TestSuite(pca, .init = enter_scratch, .fini = leave_scratch);

/* Images of 2 x 2: (1, 2, 3, 4) plus or minus 10 u, 5 v and w, where u = (0.6, 0.8, 0, 0),
 * v = (0.8, -0.6, 0, 0) and w = (0, 0, 1, 0). */
static const double SAMPLES[] = {7,  10, 3, 4, -5, -6, 3, 4, 5, -1, 3, 4,
                                 -3, 5,  3, 4, 1,  2,  4, 4, 1, 2,  2, 4};

static void put_samples(void)
{
    cr_assert_eq(array_write("a.npy", "X", 3, (size_t[]){6, 2, 2}, SAMPLES), RO_OK);
}

static double printed(const char *label)
{
    const char *line = strstr(text_of("out"), label);
    cr_assert(line, "there is no line '%s'", label);
    return strtod(line + strlen(label), NULL);
}

Test(pca, outputs_match_the_closed_form)
{
    put_samples();
    cr_assert_eq(array_write("t.npy", "X", 2, (size_t[]){1, 4}, (double[]){9, 9, 6, 8}), RO_OK);
    expect_exit("riemopt-pca a.npy --rank 2 --set tol=0 --test t.npy --out u.npy --centre c.npy "
                "--variances v.npy --scores s.npy",
                0, "6 samples of 4 numbers");
    expect_array("u.npy", NULL, "4 x 2", (double[]){0.6, 0.8, 0.8, -0.6, 0, 0, 0, 0}, 1e-7);
    expect_array("c.npy", NULL, "4", (double[]){1, 2, 3, 4}, 1e-14);
    expect_array("v.npy", NULL, "2", (double[]){40, 10}, 1e-10);
    expect_array("s.npy", NULL, "6 x 2", (double[]){10, 0, -10, 0, 0, 5, 0, -5, 0, 0, 0, 0}, 1e-6);
    cr_expect_float_eq(printed("reconstruction error"), 1.0 / 3, 1e-10);
    cr_expect_float_eq(printed("test error"), 25, 1e-5);
    cr_expect_float_eq(printed("variance explained"), 100 * 250.0 / 252, 1e-3);
}

Test(pca, bad_input_names_the_file_and_the_cause)
{
    put_samples();
    expect_exit("riemopt-pca a.npy --rank 5", 1, "a.npy: --rank 5 is too large");
    expect_exit("riemopt-pca a.npy --rank 1.5", 2, "whole number");
    expect_exit("riemopt-pca a.npy a.npy", 2, "one too many");
    expect_exit("riemopt-pca --test a.npy", 1, "a.npy has samples of 4 numbers");
    expect_exit("riemopt-pca a.npy --draw d.png --width 3", 1, "no image of width 3");
    expect_exit("head -c 200 a.npy > cut.npy; riemopt-pca cut.npy", 1, "cut.npy: the file is cut");
    cr_assert_eq(array_write("nan.npy", "X", 2, (size_t[]){2, 1}, (double[]){1, NAN}), RO_OK);
    expect_exit("riemopt-pca nan.npy", 1, "nan.npy: sample 1: entry 0 is NaN");
    expect_exit("riemopt-pca a.npy > /dev/full", 1, "standard output");
}

Test(pca, under_ulimit_a_sparse_matrix_fits_and_a_dense_one_is_refused)
{
    if (shell("ulimit -v 2000000; OPENBLAS_NUM_THREADS=1 riemopt-pca --version") != 0)
        cr_skip_test("a sanitizer needs all the address space");
    put_text("a.mtx",
             "%%MatrixMarket matrix coordinate real general\n20000 20000 2\n1 1 3\n2 2 1\n");
    expect_exit("ulimit -v 2000000; OPENBLAS_NUM_THREADS=1 riemopt-mean a.mtx", 1, "3.2 GB");
    expect_exit("ulimit -v 2000000; OPENBLAS_NUM_THREADS=1 riemopt-pca a.mtx --rank 1", 0,
                "sparse");
}

Test(pca, a_comparison_is_drawn)
{
    if (shell("command -v gnuplot") != 0)
        cr_skip_test("gnuplot is not installed");
    put_samples();
    expect_exit("mv a.npy 'a_`b`.npy'; riemopt-pca a_*.npy --rank 1 --solver svrg,cg "
                "--plot gap.svg --draw axes.svg",
                0, "");
    cr_expect_not(strstr(text_of("err"), "warning"), "%s", text_of("err"));
    cr_expect(strstr(text_of("gap.svg"), "a_`b`.npy") && strstr(text_of("gap.svg"), ">svrg<"));
    cr_expect(strstr(text_of("axes.svg"), "a_`b`.npy"));
    cr_expect(strstr(text_of("axes.svg.dat"), "0.750 1.000\n"));
}

#if HAVE_CSV
/* The standardized variables are u = (1, 1, -1, -1), u again, (1, -1, 1, -1) and a constant. */
static void put_tables(void)
{
    put_text("a.csv", "site,a,b,c,d,kind\n=p,2,2000,0.5,7,5% "
                      "off\nq,2,2000,0,7,x\ngap,1,,1,7,y\nr,0,0,0.5,7,x\ns,0,0,0,7,x\n");
    put_text("t.csv", "d,c,other,b,a\n7,0.25,NA,3000,3\n");
}

#define SCALED                                                                                     \
    "pca a.csv --drop-incomplete --scale --rank 1 --label-column kind --names --scores s.csv "     \
    "--test t.csv --test-scores t.npy --centre c.npy --scales d.tsv"

Test(pca, scaling_names_and_test_columns_in_another_order)
{
    put_tables();
    expect_exit("riemopt-pca a.csv", 1,
                "line 4, column 3 (b): '' is a missing value; --drop-incomplete");
    expect_exit("riemopt-" SCALED, 0, "left out 1 of 5");
    cr_expect_float_eq(printed("variance explained"), 200.0 / 3, 1e-3);
    expect_array("s.csv", NULL, "4 x 1", (double[]){M_SQRT2, M_SQRT2, -M_SQRT2, -M_SQRT2}, 1e-12);
    cr_expect(strstr(text_of("s.csv"), ",PC1\n'=p,1.41") && strstr(text_of("s.csv"), "\nr,-1.41"));
    expect_array("t.npy", NULL, "1 x 1", (double[]){2 * M_SQRT2}, 1e-12);
    expect_array("c.npy", NULL, "4", (double[]){1, 1000, 0.25, 7}, 1e-12);
    cr_expect_str_eq(text_of("d.tsv"), "\tscales\na\t1\nb\t1000\nc\t0.25\nd\t1\n");
    put_text("t.csv", "A,B,C,D\n3,3000,0.25,7\n");
    expect_exit("riemopt-" SCALED, 1, "--by-position");
    expect_exit("riemopt-" SCALED " --by-position", 0, "");
    expect_array("t.npy", NULL, "1 x 1", (double[]){2 * M_SQRT2}, 1e-12);
}

Test(pca, transposed_and_sparse_samples_give_the_same_scores)
{
    put_text("a.csv", "gene,p,q,r,s\na,2,2,0,0\nb,2000,2000,0,0\nc,0.5,0,0.5,0\n");
    put_text("t.csv", "gene,z\nc,0.25\nb,3000\na,3\n");
    put_text("a.mtx", "%%MatrixMarket matrix coordinate real general\n3 4 6\n1 1 2\n1 2 2\n2 1 "
                      "2e3\n2 2 2e3\n3 1 .5\n3 3 .5\n");
    expect_exit("riemopt-pca a.csv --transpose --scale --rank 1 --scores a.npy --test t.csv "
                "--test-scores t.npy && "
                "riemopt-pca a.mtx --transpose --scale --rank 1 --scores b.npy",
                0, "4 sparse samples");
    expect_exit("riemopt-pca a.csv --transpose --label-column gene", 2, "need --labels");
    const double scores[] = {M_SQRT2, M_SQRT2, -M_SQRT2, -M_SQRT2};
    expect_array("a.npy", NULL, "4 x 1", scores, 1e-12);
    expect_array("b.npy", NULL, "4 x 1", scores, 1e-12);
    expect_array("t.npy", NULL, "1 x 1", (double[]){2 * M_SQRT2}, 1e-12);
}

Test(pca, the_scores_are_drawn_by_label)
{
    if (shell("command -v gnuplot") != 0)
        cr_skip_test("gnuplot is not installed");
    put_tables();
    expect_exit("riemopt-" SCALED " --rank 2 --draw-scores s.svg", 0, "");
    cr_expect_not(strstr(text_of("err"), "warning"), "%s", text_of("err"));
    cr_expect(strstr(text_of("s.svg"), ">5% off<") && strstr(text_of("s.svg"), "PC2 (33.3%)"));
    cr_expect(strstr(text_of("s.svg.dat"), "\n0 1.41421 1\n1 1.41421 -1\n"));
}

Test(pca, each_allocation_for_a_table_may_fail)
{
    put_tables();
    expect_to_survive_failures(SCALED);
}
#endif

#if HAVE_MAGICK
Test(pca, a_folder_needs_images_of_one_size)
{
    expect_exit("mkdir f; riemopt-pca f", 1, "no images");
    put_text("f/a.pgm", "P2 2 1 255 0 0\n");
    put_text("f/b.pgm", "P2 2 1 255 153 204\n");
    expect_exit("riemopt-pca f --out u.npy", 0, "2 x 1 x 2");
    expect_array("u.npy", NULL, "2 x 1", (double[]){0.6, 0.8}, 1e-6);
    put_text("f/c.pgm", "P2 1 1 255 0\n");
    expect_exit("riemopt-pca f", 1, "f/c.pgm has");
}
#endif

Test(pca, help_lists_every_solver)
{
    expect_exit("riemopt-pca --help", 0, "");
    for (size_t i = 0; ro_solver_list(i); i++)
        cr_expect(strstr(text_of("out"), ro_solver_list(i)));
    expect_exit("riemopt-pca --version", 0, "");
    cr_expect(strstr(text_of("out"), ro_version()) && strstr(text_of("out"), ro_blas_name()));
}

Test(pca, each_allocation_may_fail)
{
    put_samples();
    expect_to_survive_failures("pca a.npy --rank 2 --test a.npy --scores s.npy");
}

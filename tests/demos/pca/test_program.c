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
    expect_exit("riemopt-pca --test a.npy", 1, "a.npy has samples of 4 numbers");
    expect_exit("riemopt-pca a.npy --draw d.png --width 3", 1, "no image of width 3");
    expect_exit("head -c 200 a.npy > cut.npy; riemopt-pca cut.npy", 1, "cut.npy: the file is cut");
    cr_assert_eq(array_write("nan.npy", "X", 2, (size_t[]){2, 1}, (double[]){1, NAN}), RO_OK);
    expect_exit("riemopt-pca nan.npy", 1, "nan.npy: sample 1: entry 0 is NaN");
    expect_exit("riemopt-pca a.npy > /dev/full", 1, "standard output");
}

Test(pca, a_job_past_ulimit_is_refused)
{
    if (shell("ulimit -v 2000000; OPENBLAS_NUM_THREADS=1 riemopt-pca --version") != 0)
        cr_skip_test("a sanitizer needs all the address space");
    put_text("a.mtx", "%%MatrixMarket matrix coordinate real general\n20000 20000 0\n");
    expect_exit("ulimit -v 2000000; OPENBLAS_NUM_THREADS=1 riemopt-pca a.mtx", 1, "3.2 GB");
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

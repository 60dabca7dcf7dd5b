/* The programs under mpirun, on this machine. */
#include "demos/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ON_RANKS(count, line)                                                                      \
    "MPIRUN='" MPIRUN "'; . '" SOURCE_DIR "/tests/mpi/launch.sh'; launch " #count " " line         \
    " < /dev/null"

TestSuite(ranks, .init = enter_scratch, .fini = leave_scratch);

static void put(const char *path, size_t rank, const size_t *shape, const double *values)
{
    cr_assert_eq(array_write(path, "A", rank, shape, values), RO_OK);
}

Test(ranks, a_weighted_mean_with_an_empty_shard)
{
    const double stacked[] = {1, 0, 0, 16, 81, 0, 0, 1};
    put("a.npy", 2, (size_t[]){4, 2}, stacked);
    put("w.npy", 1, (size_t[]){2}, (double[]){3, 1});
    expect_exit(ON_RANKS(3, "riemopt-mean a.npy --weights w.npy --out m.npy --matrices all.npy"), 0,
                "2 matrices");
    expect_array("m.npy", NULL, "2 x 2", (double[]){3, 0, 0, 8}, 1e-13);
    expect_array("all.npy", NULL, "2 x 2 x 2", stacked, 0);
}

Test(ranks, pca_with_uneven_shards)
{
    /* (1, 2) plus 5, -5 and 0 times (0.6, 0.8), and -1, -1 and 2 times (0.8, -0.6). */
    put("a.npy", 2, (size_t[]){3, 2}, (double[]){3.2, 6.6, -2.8, -1.4, 2.6, 0.8});
    expect_exit(ON_RANKS(2, "riemopt-pca a.npy --rank 1 --solver cg,lbfgs --set tol=0 "
                            "--out u.npy --scores s.npy"),
                0, "3 samples");
    expect_array("u.npy", NULL, "2 x 1", (double[]){0.6, 0.8}, 1e-7);
    expect_array("s.npy", NULL, "3 x 1", (double[]){5, -5, 0}, 1e-6);
    const char *error = strstr(text_of("out"), "reconstruction error");
    cr_assert(error && !strstr(error + 1, "reconstruction error"), "one rank prints");
    cr_expect_float_eq(strtod(error + strlen("reconstruction error"), NULL), 2, 1e-10);
}

Test(ranks, a_failure_on_one_rank_ends_all)
{
    put("a.npy", 3, (size_t[]){4, 1, 1}, (double[]){1, 2, 3, -4});
    expect_exit(ON_RANKS(2, "riemopt-mean a.npy"), 1, "rank 1: a.npy: sample 3");
    put("a.npy", 2, (size_t[]){4, 1}, (double[]){1, 2, NAN, 4});
    expect_exit(ON_RANKS(2, "riemopt-pca a.npy"), 1, "rank 1: a.npy: sample 2");
}

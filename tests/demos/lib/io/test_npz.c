#include "demos/support.h"
#include "io/labels.h"

#include <zip.h>

TestSuite(npz, .init = enter_scratch, .fini = leave_scratch);

/* Zips a list of files that ends in NULL. */
static void put_zip(const char *path, const char *const *names)
{
    zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    cr_assert(archive);
    for (; *names; names++)
        cr_assert_geq(zip_file_add(archive, *names, zip_source_file(archive, *names, 0, 0), 0), 0);
    cr_assert_eq(zip_close(archive), 0);
}

Test(npz, the_variable_is_chosen_as_in_a_matlab_file)
{
    put_npy("X.npy", "|u1", false, "2, 3", "\1\2\3\4\5\6", 6);
    put_npy("Z.npy", "|u1", false, "3, 2", "\1\2\3\4\5\6", 6);
    put_npy("y.npy", "|S3", false, "2,", "oakox\0", 6);
    put_zip("a.npz", (const char *[]){"y.npy", "X.npy", NULL});
    expect_array("a.npz", NULL, "2 x 3", (double[]){1, 2, 3, 4, 5, 6}, 0);
    label_set l = {0};
    cr_assert_eq(labels_read("a.npz", &(label_request){.count = 2}, &l), RO_OK);
    cr_expect_str_eq(l.classes.items[l.of[1]], "ox");
    labels_free(&l);
    put_zip("b.npz", (const char *[]){"X.npy", "Z.npy", NULL});
    expect_refusal("b.npz", NULL, "--variable: X (2 x 3), Z (3 x 2)");
    expect_array("b.npz", &(read_request){.variable = "Z"}, "3 x 2", (double[]){1, 2, 3, 4, 5, 6},
                 0);
    cr_assert_eq(shell("head -c -30 a.npz > cut.npz; touch sheet.xml"), 0);
    expect_refusal("cut.npz", NULL, "cut off");
    put_zip("a.xlsx", (const char *[]){"sheet.xml", NULL});
    expect_refusal("a.xlsx", NULL, "save a spreadsheet as CSV");
}

Test(npz, scipys_sparse_matrices)
{
    static const char *const members[] = {"indices.npy", "indptr.npy", "format.npy",
                                          "shape.npy",   "data.npy",   NULL};
    put_npy("format.npy", "|S3", false, "", "csc", 3);
    put_npy("shape.npy", "|u1", false, "2,", "\3\2", 2);
    put_npy("indptr.npy", "|u1", false, "3,", "\0\1\3", 3);
    put_npy("indices.npy", "|u1", false, "3,", "\2\2\0", 3);
    put_npy("data.npy", "|u1", false, "3,", "\5\6\7", 3);
    put_zip("a.npz", members);
    expect_array("a.npz", &(read_request){.sparse = true}, "3 x 2", (double[]){0, 7, 0, 0, 5, 6},
                 0);
    put_npy("indices.npy", "|u1", false, "3,", "\2\3\0", 3);
    put_zip("a.npz", members);
    expect_refusal("a.npz", NULL, "outside its shape");
}

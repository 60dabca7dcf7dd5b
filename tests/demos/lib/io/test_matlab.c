#include "demos/support.h"
#include "io/labels.h"

#include <matio.h>

TestSuite(matlab, .init = enter_scratch, .fini = leave_scratch);

static double counting[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
static const double PAGES[] = {1, 3, 2, 4, 5, 7, 6, 8, 9, 11, 10, 12};

static matvar_t *numbers(const char *name, int rank, size_t *dims, double *values)
{
    return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, rank, dims, values, 0);
}

/* Writes and frees a list that ends in NULL. */
static void put_mat(enum mat_ft version, enum matio_compression compression, matvar_t **variables)
{
    mat_t *file = Mat_CreateVer("a.mat", NULL, version);
    if (!file)
        cr_skip_test("this matio lacks version 7.3");
    for (; *variables; variables++) {
        cr_assert_eq(Mat_VarWrite(file, *variables, compression), 0);
        Mat_VarFree(*variables);
    }
    Mat_Close(file);
}

static void check_version(enum mat_ft version, enum matio_compression compression)
{
    matvar_t *cells = Mat_VarCreate("C", MAT_C_CELL, MAT_T_CELL, 2, (size_t[]){1, 3}, NULL, 0);
    for (size_t i = 0; i < 3; i++)
        Mat_VarSetCell(cells, (int)i, numbers(NULL, 2, (size_t[]){2, 2}, counting + 4 * i));
    matvar_t *fields = Mat_VarCreateStruct("s", 2, (size_t[]){1, 1}, (const char *[]){"X"}, 1);
    Mat_VarSetStructFieldByName(fields, "X", 0, numbers(NULL, 2, (size_t[]){2, 3}, counting));
    matvar_t *stacks = Mat_VarCreate("K", MAT_C_CELL, MAT_T_CELL, 2, (size_t[]){2, 1}, NULL, 0);
    for (size_t i = 0; i < 2; i++)
        Mat_VarSetCell(stacks, (int)i, numbers(NULL, 3, (size_t[]){1, 1, 5}, counting + 5 * i));
    mat_sparse_t sparse = {2, (mat_uint32_t[]){1, 0}, 2, (mat_uint32_t[]){0, 1, 2}, 3, 2, counting};
    put_mat(version, compression,
            (matvar_t *[]){
                cells, stacks, fields, numbers("A", 3, (size_t[]){2, 2, 3}, counting),
                Mat_VarCreate("S", MAT_C_SPARSE, MAT_T_DOUBLE, 2, (size_t[]){2, 2}, &sparse, 0),
                NULL});

    expect_array("a.mat", &(read_request){.variable = "A"}, "3 x 2 x 2", PAGES, 0);
    expect_array("a.mat", &(read_request){.variable = "C"}, "3 x 2 x 2", PAGES, 0);
    expect_array("a.mat", &(read_request){.variable = "K"}, "10 x 1 x 1", counting, 0);
    expect_array("a.mat", &(read_request){.variable = "s.X"}, "2 x 3", (double[]){1, 3, 5, 2, 4, 6},
                 0);
    expect_array("a.mat", &(read_request){.variable = "S"}, "2 x 2", (double[]){0, 2, 1, 0}, 0);
    expect_array("a.mat", &(read_request){.variable = "S", .sparse = true}, "2 x 2",
                 (double[]){0, 2, 1, 0}, 0);
    expect_refusal("a.mat", NULL, "--variable");
    expect_refusal("a.mat", &(read_request){.variable = "B"}, "A (3 x 2 x 2)");
    cr_assert_eq(shell("head -c -9 a.mat > cut.mat"), 0);
    expect_refusal("cut.mat", &(read_request){.variable = "S"}, "cut off");
}

Test(matlab, version_6)
{
    check_version(MAT_FT_MAT5, MAT_COMPRESSION_NONE);
}

Test(matlab, version_7)
{
    check_version(MAT_FT_MAT5, MAT_COMPRESSION_ZLIB);
}

Test(matlab, version_7_3)
{
    check_version(MAT_FT_MAT73, MAT_COMPRESSION_ZLIB);
}

Test(matlab, the_only_stack_is_taken_with_its_samples_first_or_last)
{
    put_mat(MAT_FT_MAT5, MAT_COMPRESSION_NONE,
            (matvar_t *[]){numbers("labels", 2, (size_t[]){3, 1}, counting),
                           numbers("A", 3, (size_t[]){3, 2, 2}, counting), NULL});
    expect_refusal("a.mat", NULL, "3 samples or 2: say --sample-axis first");
    expect_array("a.mat", &(read_request){.samples_last = YES}, "2 x 3 x 2",
                 (double[]){1, 4, 2, 5, 3, 6, 7, 10, 8, 11, 9, 12}, 0);
    expect_array("a.mat", &(read_request){.whole_squares = true}, "3 x 2 x 2",
                 (double[]){1, 7, 4, 10, 2, 8, 5, 11, 3, 9, 6, 12}, 0);
    expect_array("a.mat", &(read_request){.labels = true}, "3 x 1", counting, 0);
}

Test(matlab, a_stack_of_four_axes)
{
    double values[24], wanted[24];
    for (size_t i = 0; i < 24; i++)
        wanted[i / 6 * 6 + i % 2 * 3 + i / 2 % 3] = values[i] = (double)i;
    put_mat(MAT_FT_MAT5, MAT_COMPRESSION_NONE,
            (matvar_t *[]){numbers("A", 4, (size_t[]){2, 3, 1, 4}, values), NULL});
    expect_array("a.mat", NULL, "4 x 2 x 3 x 1", wanted, 0);
}

Test(matlab, a_sparse_matrix_of_level_4)
{
    /* Its header, then the rows, the columns and the values, with the size as a last entry. */
    const int32_t header[] = {__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 1002 : 2, 3, 3, 0, 2};
    const double triples[] = {2, 1, 2, 1, 2, 2, 7, 8, 0};
    FILE *file = fopen("a.mat", "wb");
    cr_assert(file && fwrite(header, sizeof header, 1, file) && fwrite("S", 2, 1, file) &&
              fwrite(triples, sizeof triples, 1, file) && fclose(file) == 0);
    expect_array("a.mat", NULL, "2 x 2", (double[]){0, 8, 7, 0}, 0);
}

Test(matlab, complex_numbers_and_labels_of_text)
{
    mat_complex_split_t parts = {counting, counting + 4};
    matvar_t *cells = Mat_VarCreate("y", MAT_C_CELL, MAT_T_CELL, 2, (size_t[]){2, 1}, NULL, 0);
    for (int i = 0; i < 2; i++)
        Mat_VarSetCell(cells, i,
                       Mat_VarCreate(NULL, MAT_C_CHAR, MAT_T_UINT8, 2, (size_t[]){1, 3},
                                     i ? "elm" : "oak", 0));
    put_mat(MAT_FT_MAT5, MAT_COMPRESSION_ZLIB,
            (matvar_t *[]){
                Mat_VarCreate("Z", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){2, 2}, &parts,
                              MAT_F_COMPLEX),
                cells,
                Mat_VarCreate("rows", MAT_C_CHAR, MAT_T_UINT8, 2, (size_t[]){2, 4}, "oealkm  ", 0),
                NULL});
    expect_array("a.mat", &(read_request){.complex_numbers = true}, "2 x 2",
                 (double[]){1, 5, 3, 7, 2, 6, 4, 8}, 0);
    expect_refusal("a.mat", NULL, "complex");
    label_set l = {0};
    cr_expect_neq(labels_read("a.mat", &(label_request){.count = 2}, &l), RO_OK);
    for (const char **name = (const char *[]){"y", "rows", NULL}; *name; name++) {
        cr_assert_eq(labels_read("a.mat", &(label_request){2, .column = *name}, &l), RO_OK, "%s",
                     ro_last_error());
        cr_expect_str_eq(l.classes.items[l.of[0]], "oak");
        cr_expect_str_eq(l.classes.items[l.of[1]], "elm");
    }
    labels_free(&l);
}

#include "config.h"

#include "demos/support.h"

#include <math.h>

TestSuite(binary, .init = enter_scratch, .fini = leave_scratch);

Test(binary, npy_of_each_type_and_byte_order)
{
    static const struct {
        const char *type;
        unsigned char bytes[8];
        double value;
    } cases[] = {{"|b1", {1}, 1},
                 {"|i1", {0xFE}, -2},
                 {"|u1", {0xFE}, 254},
                 {"<i2", {0xFE, 0xFF}, -2},
                 {">u2", {1, 2}, 258},
                 {">i4", {0xFF, 0xFF, 0xFF, 0xFD}, -3},
                 {"<u4", {0, 0, 0, 0x80}, 0x1p31},
                 {">i8", {0x80}, -0x1p63},
                 {">u8", {0x80}, 0x1p63},
                 {"<f2", {0x00, 0xBE}, -1.5},
                 {"<f2", {0x01, 0x00}, 0x1p-24},
                 {">f4", {0x3F, 0xC0}, 1.5},
                 {">f8", {0x3F, 0xF8}, 1.5},
                 {"<f8", {0, 0, 0, 0, 0, 0, 0xF8, 0x3F}, 1.5}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_npy("a.npy", cases[i].type, false, "1L,", cases[i].bytes,
                (size_t)(cases[i].type[2] - '0'));
        expect_array("a.npy", NULL, "1", &cases[i].value, 0);
    }
    static const char second[] = "\x93NUMPY\2\0\x33\0\0\0"
                                 "{\"shape\":(1,),\"fortran_order\":False,\"descr\":\"|u1\"}\n\7";
    put_bytes("a.npy", second, sizeof second - 1);
    expect_array("a.npy", NULL, "1", (double[]){7}, 0);
}

Test(binary, shards_tile_the_samples_in_both_memory_orders)
{
    enum { COUNT = 1001, SAMPLE = 7 * 9, SIZE = COUNT * SAMPLE };
    static double rows[SIZE], columns[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        columns[i / SAMPLE + COUNT * (i / 9 % 7 + 7 * (i % 9))] = rows[i] = (double)i;
    const char *type = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ">f8" : "<f8";
    put_npy("c.npy", type, false, "1001, 7, 9", rows, sizeof rows);
    put_npy("f.npy", type, true, "1001, 7, 9", columns, sizeof columns);
    expect_array("c.npy", NULL, "1001 x 7 x 9", rows, 0);
    expect_array("f.npy", NULL, "1001 x 7 x 9", rows, 0);
}

Test(binary, false_headers_are_refused)
{
    static const char *const cases[][3] = {{"<f4", "3, 1", "cut off"},
                                           {"<f4", "100000000000, 1000", "cut off"},
                                           {"<f4", "4294967296, 4294967296", "overflows"},
                                           {"<f4", "1,", "more data follow"},
                                           {"<f4", "0, 2", "empty"},
                                           {"<f4", "-2,", "no valid shape"},
                                           {"<f4", "1, 1, 1, 1, 1, 1, 1, 1, 2", "more than 8 axes"},
                                           {"<c4", "2,", "complex"},
                                           {"|O", "1,", "Python objects"},
                                           {"<U2", "1,", "'<U2'"},
                                           {"<f4", "2, 1", "sample 1: entry 0 is NaN"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_npy("a.npy", cases[i][0], false, cases[i][1], "\0\0\0\0\xFF\xFF\xFF\xFF", 8);
        expect_refusal("a.npy", NULL, cases[i][2]);
    }
    put_text("a.npy", "\x93NUMPY\1");
    expect_refusal("a.npy", NULL, "cut off");
    put_text("a.npz", "PK\3\4");
    expect_refusal("a.npz", NULL, "zip archive");
    expect_refusal("absent.npy", NULL, "No such file");
}

Test(binary, idx_plain_and_gzipped)
{
    put_bytes("a.idx", "\0\0\x0B\2\0\0\0\2\0\0\0\1\1\2\xFF\xFE", 16);
    expect_array("a.idx", NULL, "2 x 1", (double[]){258, -2}, 0);
#if HAVE_ZLIB
    cr_assert_eq(shell("gzip a.idx && head -c -6 a.idx.gz > cut.gz"), 0);
    expect_array("a.idx.gz", NULL, "2 x 1", (double[]){258, -2}, 0);
    expect_refusal("cut.gz", NULL, "cut off");
#endif
}

Test(binary, writing_loses_no_digit)
{
    const double values[] = {M_PI, -1e-300, 0.1, 1e300, 1.0 / 3, 5e-324,
                             7,    8,       9,   10,    11,      nextafter(1, 2)};
    const char *const paths[] = {
#if HAVE_MATIO
        "a.mat",
#endif
#if HAVE_CSV
        "a.CSV",
#endif
        "a.npy"
    };
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        cr_assert_eq(array_write(paths[i], "basis", 2, (size_t[]){4, 3}, values), RO_OK);
        expect_array(paths[i], NULL, "4 x 3", values, 0);
        cr_assert_eq(array_write(paths[i], "A", 3, (size_t[]){3, 2, 2}, values), RO_OK);
        expect_array(paths[i], NULL, paths[i][2] == 'C' ? "3 x 4" : "3 x 2 x 2", values, 0);
    }
    cr_expect_eq(array_check_output("a.xlsx"), RO_BAD_OPTION);
}

Test(binary, complex_numbers_in_both_memory_orders)
{
    const read_request request = {.complex_numbers = true};
    const double values[] = {1, 2, 5, 6, 3, 4, 7, 8};
    put_npy("a.npy", __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ">c8" : "<c8", true, "2, 2",
            (float[]){1, 2, 3, 4, 5, 6, 7, 8}, 32);
    expect_array("a.npy", &request, "2 x 2", values, 0);
    const array a = {2, {2, 2}, (double *)values, .is_complex = true};
    cr_assert_eq(array_save("b.npy", "Z", &a, NULL), RO_OK);
    expect_array("b.npy", &request, "2 x 2", values, 0);
#if HAVE_MATIO
    cr_assert_eq(array_save("b.mat", "Z", &a, NULL), RO_OK);
    expect_array("b.mat", &request, "2 x 2", values, 0);
#endif
    cr_assert_eq(array_save("b.csv", "Z", &a, NULL), RO_OK);
    cr_expect_str_eq(text_of("b.csv"), "1+2j,5+6j\n3+4j,7+8j\n");
}

Test(binary, the_last_axis_may_count_the_samples_and_gaps_be_dropped)
{
    cr_assert_eq(array_write("a.npy", "A", 3, (size_t[]){2, 1, 3}, (double[]){1, NAN, 3, 4, 5, 6}),
                 RO_OK);
    expect_array("a.npy", &(read_request){.samples_last = YES, .drop_incomplete = true},
                 "2 x 2 x 1", (double[]){1, 4, 3, 6}, 0);
    expect_refusal("a.npy", &(read_request){.may_drop = true}, "--drop-incomplete");
}

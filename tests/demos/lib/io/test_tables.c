#include "config.h"

#include "demos/support.h"
#include "io/formats/cell.h"

#include <math.h>
#include <stdlib.h>

TestSuite(tables, .init = enter_scratch, .fini = leave_scratch);

static const double CLEAN[] = {1.5, -2, 3e3, 4.25, 5, 6};

Test(tables, every_way_of_saving_gives_the_clean_numbers)
{
    static const char *const files[] = {
        "1.5,-2,3e3\n4.25,5,6\n",
        "1.5,-2,3e3\r\n4.25,5,6",
        "1.5,-2,3e3\r4.25,5,6\r",
        "\xEF\xBB\xBF\x31.5,-2,3e3\n4.25,5,6\n",
        "1.5\t-2\t3000\n4.25\t5\t6\n",
        "  1.5  -2\t 3.0D+03 \n\n  \n 4.25 +5 6.\n",
        "1.5|-2|3000\n4.25|5|6\n",
        "1.5, \xE2\x88\x92\x32, 3000,\n,,,\n4.25, 5, 6,\n",
        "\"1.5\",\" -2 \",\"3000\"\n\"4.25\",\"5\",\"6\"\n",
        "a;b;c\n1,5;-2;3000\n4,25;5;6,000\n",
        "1,5;-2,0;3000,0\n4,25;5,0;6,0\n",
        "1,5 -2,0 3000,0\n4,25 5,0 6,0\n",
        "1,5\t-2\t3000\n4,25\t5\t6\n",
        "\"1,5\",-2,3000\n\"4,25\",5,6\n",
        "sep=;\na;b;c\n1,5;-2;3000\n4,25;5;6\n",
        "Run 7 of 12, 2024\nSamples,2\n\na,b,c\nm,s,kg\n1.5,-2,3000\n4.25,5,6\n",
        "Results,,\n,,\na,b,c\n1.5,-2,3000\n4.25,5,6\n",
        "Trial 7\n1.5 -2 3000\n4.25 5 6\n",
        "# a b c\n% 1 2 3\n1.5 -2 3000\n# 7 8 9\n4.25 5 6\n",
        ",a,b,c\n7,1.5,-2,3000\n3,4.25,5,6\n",
        ",0,1,2\n0,1.5,-2,3000\n1,4.25,5,6\n",
        "0,1,2\n1.5,-2.0,3000.0\n4.25,5.0,6.0\n",
        ",400,410,420\n0,1.5,-2,3000\n1,4.25,5,6\n",
        "id,400,410,420\n17,1.5,-2,3000\n18,4.25,5,6\n",
        "name,400,410,420\noak,1.5,-2,3000\nelm,4.25,5,6\n",
        "\"\",\"a\",\"b\",\"c\"\n\"1\",1.5,-2,3000\n\"2\",4.25,5,6\n",
        "\"a\" \"b\" \"c\"\n\"5\" 1.5 -2 3000\n\"9\" 4.25 5 6\n",
        "a\tb\tc\n1\t1.5\t-2\t3000\n2\t4.25\t5\t6\n",
        "trial 1\t1.5\t-2\t3000\ntrial 2\t4.25\t5\t6\n",
        "1.5,2024-01-31,-2,31.01.2024,3000,12:00\n4.25,2024-02-01,5,01.02.2024,6,13:00\n",
        "a,b,c,remark\n1.5,-2,3000,\"x, \"\"y\"\"\"\n4.25,5,6,\"two\nlines\"\n",
        "a,b,c,remark\n1.5,-2,3000,\n4.25,5,6,fine\n",
        "oak,1.5,-2,3000\nelm,4.25,5,6\nTotal,5.75,3,3006\n",
        "poor,1.5,-2,3000\naverage,4.25,5,6\n",
        "a,b,c,label\n1.5,-2,3000,0\n4.25,5,6,1\n",
        "%%MatrixMarket matrix array real general\n% note\n2 3\n1.5\n4.25\n-2\n5\n3e3\n6\n"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        put_text("t.CSV", files[i]);
        expect_array("t.CSV", NULL, "2 x 3", CLEAN, 0);
    }
}

Test(tables, damage_is_reported_with_its_line)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"a,b\n", "no row of numbers"},
        {"1,2,3\n4,5\n7,8,9\n", "line 2 has 2 values"},
        {"1,2\n4,5,6\n7,8,9\n", "line 1 has 2 values"},
        {"1,2\r\n\r\n3,4\r\n5,6,7\r\n", "line 4 has 3 values"},
        {"1,2,3\n4,5,6\n7,8", "line 3 has 2 values"},
        {"oak,1\nelm,2,3\nash,4,5\n", "line 1 has 2 values"},
        {"a,b\n1,\n3,4\n", "line 2, column 2 (b): '' is a missing value"},
        {"1\t2\t3\n4\t\t6\n7\t8\t9\n", "line 2, column 2: '' is a missing"},
        {",2.5,3\n4.5,5,6\n7,8,9\n", "line 1, column 1: '' is a missing"},
        {"NA,NA\n1,2\n3,4\n", "line 1, column 1: 'NA' is a missing"},
        {"oak,NA,NA\nelm,1,2\nash,3,4\n", "line 1, column 2: 'NA' is a missing"},
        {"1,nan\n2,nan\n", "line 1, column 2: 'nan' is a missing"},
        {"1,2\n#N/A,4\n5,6\n", "line 2, column 1: '#N/A' is a missing"},
        {"1,2\n3,1e999\n", "line 2, column 2: '1e999' is not a plain"},
        {"1x,2\n3,4\n5,6\n", "line 1 ('1x'...) may be a header"},
        {"about 1\t2\n3\t4\n5\t6\n", "line 1 ('about 1'...)"},
        {"about 1 2\n3 4\n5 6\n", "line 1 ('about'...)"},
        {"1,2\n3,4\nSome,9\n", "line 3, column 1: 'Some'"},
        {"1,2\n3,4\na,b\n5,6\n", "line 3, column 1: 'a'"},
        {"1,12%\n2,15%\n", "'12%' is not a plain"},
        {"1\t1,234\n2\t987\n", "thousands separator"},
        {"1.234;2,5\n3;4,5\n", "--decimal comma"},
        {"0,1,2\n3,4,5\n", "--header 0"},
        {"1,2\n3,\"4\n", "line 2: a quote is never closed"},
        {"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n", "cut off"},
        {"%%MatrixMarket matrix coordinate real general\n2 2 1\n3 1 1\n", "line 3: (3, 1)"},
        {"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 1\n2 2 1\n", "line 4"},
        {"%%MatrixMarket matrix coordinate real general\n9000000 9000000 0\n", "GB of memory"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_text("t.csv", cases[i][0]);
        expect_refusal("t.csv", NULL, cases[i][1]);
    }
    put_bytes("t.csv", "\xFF\xFE\x31\0,\0", 6);
    expect_refusal("t.csv", NULL, "UTF-16");
}

Test(tables, flags_pick_columns_and_the_header)
{
    put_text("t.csv", "id,a,gap,b,c\n1,1.5,NA,-2,3000\n2,4.25,7,5,6\n");
    expect_array("t.csv", &(read_request){.columns = "A,4-"}, "2 x 3", CLEAN, 0);
    expect_array("t.csv", &(read_request){.columns = "id"}, "2 x 1", (double[]){1, 2}, 0);
    expect_refusal("t.csv", &(read_request){.columns = "2-9"}, "'2-9'");
    put_text("t.csv", "2024\n7,8,9\n1.5,-2,3000\n4.25,5,6\n");
    expect_array("t.csv", &(read_request){.header_given = true, .header_lines = 2}, "2 x 3", CLEAN,
                 0);
    put_text("t.csv", "0,1,2\n3,4,5\n");
    expect_array("t.csv", &(read_request){.header_given = true}, "2 x 3",
                 (double[]){0, 1, 2, 3, 4, 5}, 0);
}

Test(tables, sparse_matrices_are_mirrored)
{
    put_text("m.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 1 .5\n");
    expect_array("m.mtx", NULL, "2 x 2", (double[]){4, 0.5, 0.5, 0}, 0);
    put_text("m.mtx", "%%MatrixMarket matrix array integer skew-symmetric\n2 2\n3\n");
    expect_array("m.mtx", NULL, "2 x 2", (double[]){0, -3, 3, 0}, 0);
    put_text("m.mtx", "%%MatrixMarket matrix coordinate complex hermitian\n2 2 1\n2 1 3 4\n");
    expect_array("m.mtx", &(read_request){.complex_numbers = true}, "2 x 2",
                 (double[]){0, 0, 3, -4, 3, 4, 0, 0}, 0);
    put_text("m.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 2 4\n2 1 4\n");
    expect_refusal("m.mtx", NULL, "both triangles");
    put_text("m.mtx", "2 2 1\n1 2 4\n");
    expect_refusal("m.mtx", NULL, "does not start as a .mtx");
    put_text("m.txt",
             "%matrixmarket matrix coordinate real general\n2 3 4\n2 3 4\n2 1 5\n1 2 6\n2 3 1\n");
    expect_array("m.txt", &(read_request){.sparse = true}, "2 x 3", (double[]){0, 6, 0, 5, 0, 5},
                 0);
    expect_array("m.txt", &(read_request){.sparse = true, .samples_last = YES}, "3 x 2",
                 (double[]){0, 5, 6, 0, 0, 5}, 0);
    put_text("m.mtx", "%%MatrixMarket matrix coordinate pattern general\n1 2 1\n1 2\n");
    expect_array("m.mtx", NULL, "1 x 2", (double[]){0, 1}, 0);
}

Test(tables, a_cell_has_the_value_that_strtod_gives)
{
    unsigned short state[3] = {1};
    for (int i = 0; i < 50000; i++) {
        char text[400];
        const double number = (erand48(state) - 0.5) * pow(10, 60 * erand48(state) - 30);
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", i % 21, number);
        const double value = read_cell(text, 0).value;
        if (value != strtod(text, NULL))
            cr_assert_fail("%s is read as %.17g", text, value);
    }
    /* Just past halfway between 2^63 and the next double, and in more digits than an integer has.
     */
    cr_expect_eq(read_cell("9223372036854776833", 0).value, 0x1.0000000000001p63);
    cr_expect_eq(read_cell("1.234,50000000000000000000001D-30", ',').value, 1.2345e-27);
}

Test(tables, lines_may_straddle_the_buffer)
{
    enum { ROWS = 9, COLUMNS = 20000, SIZE = ROWS * COLUMNS };
    static double values[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        values[i] = sin((double)i + 1);
    cr_assert_eq(array_write("t.tsv", "x", 2, (size_t[]){ROWS, COLUMNS}, values), RO_OK);
    expect_array("t.tsv", NULL, "9 x 20000", values, 0);
    cr_assert_eq(array_write("t.txt", "x", 2, (size_t[]){COLUMNS, ROWS}, values), RO_OK);
    expect_array("t.txt", NULL, "20000 x 9", values, 0);
}

Test(tables, the_look_ahead_may_end_inside_an_index)
{
    enum { ROWS = 150, LOOK_AHEAD = 1 << 17 };
    static double values[ROWS];
    for (int shift = 0; shift < 8; shift++) {
        FILE *file = fopen("t.csv", "w");
        cr_assert(file);
        fprintf(file, "# %*s\nn,x\n", LOOK_AHEAD - 400 + shift, "");
        for (size_t i = 0; i < ROWS; i++)
            fprintf(file, "%zu,%g\n", i + 1, values[i] = (double)(i % 7) + 0.5);
        cr_assert_eq(fclose(file), 0);
        expect_array("t.csv", NULL, "150 x 1", values, 0);
    }
}

Test(tables, a_name_outlasts_a_long_cell_of_two_lines)
{
    FILE *file = fopen("t.csv", "w");
    cr_assert(file);
    fprintf(file, "name,remark,x\noak,\"a\n%*s\",1.5\nelm,c,2.5\n", 200000, "b");
    cr_assert_eq(fclose(file), 0);
    annotations notes = {0};
    array a;
    cr_assert_eq(array_read("t.csv", &(read_request){.annotations = &notes, .row_names = true}, &a),
                 RO_OK);
    cr_expect_str_eq(notes.rows.items[0], "oak");
    array_free(&a);
    annotations_free(&notes);
}

Test(tables, a_shard_is_found_past_comments_and_rows_of_two_lines)
{
    enum { ROWS = 3 * 1024 + 2 };
    static double values[ROWS];
    FILE *file = fopen("t.csv", "w");
    cr_assert(file);
    fputs("remark,x\r\n", file);
    for (size_t i = 0; i < ROWS; i++)
        fprintf(file, i % 7 ? "a,%g\r\n" : "\"b\r\n# c\",%g\r\n# d\r\n,\r\n",
                values[i] = (double)i);
    fprintf(file, "Total,%d\r\n", ROWS * (ROWS - 1) / 2);
    cr_assert_eq(fclose(file), 0);
    expect_array("t.csv", NULL, "3074 x 1", values, 0);
#if HAVE_ZLIB
    cr_assert_eq(shell("gzip t.csv"), 0);
    expect_array("t.csv.gz", NULL, "3074 x 1", values, 0);
#endif
}

Test(tables, a_shard_can_hold_whole_squares)
{
    put_text("t.csv", "1,2\n3,4\n5,6\n7,8\n9,10\n11,12\n");
    array a;
    const read_request second = {.shard = 1, .shards = 2, .whole_squares = true};
    cr_assert_eq(array_read("t.csv", &second, &a), RO_OK);
    cr_expect(a.first == 4 && a.shape[0] == 2 && a.values[0] == 9);
    array_free(&a);
}

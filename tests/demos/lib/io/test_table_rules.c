/* The rules that tell a table's data from its header, index and summaries. Each file holds the same
 * six samples, so a rule that fails shows in the numbers. */
#include "demos/support.h"

#include <string.h>

TestSuite(table_rules, .init = enter_scratch, .fini = leave_scratch);

enum { ROWS = 6 };
static const double DATA[ROWS * 3] = {1.42, 4.58, 9.14, 1.45, 4.35, 8.72, 1.07, 5.96, 9.41,
                                      0.62, 4.85, 8.46, 0.52, 4.16, 9.65, 0.86, 5.84, 8.25};

typedef struct {
    const char *above, *starts; /* the lines above; what starts each row, separated by | */
    const char *end, *below;    /* what ends each row; the lines below */
    char separator;             /* between the numbers; 0 for a comma */
} table;

static void put_table(table t)
{
    FILE *file = fopen("t.csv", "w");
    cr_assert(file);
    fputs(t.above, file);
    const char *start = t.starts;
    const int s = t.separator ? t.separator : ',';
    for (size_t i = 0; i < ROWS; i++) {
        const int length = (int)strcspn(start, "|");
        if (length)
            fprintf(file, "%.*s%c", length, start, s);
        fprintf(file, "%g%c%g%c%g%s\n", DATA[3 * i], s, DATA[3 * i + 1], s, DATA[3 * i + 2],
                t.end ? t.end : "");
        start += length + (start[length] == '|');
    }
    fputs(t.below ? t.below : "", file);
    cr_assert_eq(fclose(file), 0);
}

#define NAMES "oak|elm|ash|fir|yew|box"
#define TENS "10|20|30|40|50|60"
#define COUNTING "1|2|3|4|5|6"
#define CODES "731|12|950|404|88|263"

Test(table_rules, plain_files_give_their_samples)
{
    static const table tables[] = {
        /* Headers that hold numbers. */
        {"Sample,400,410,420\n", .starts = NAMES},
        {"country,1990,2005,2021\n", .starts = NAMES},
        {"0,1,2,label\n", .starts = "", .end = ",cat"},
        {"0,1,2\n", .starts = ""},
        {"400.5,401,401.5\n", .starts = ""},
        {"net,1,1,2\nside,l,r,l\nsubject,,,\n", .starts = NAMES},
        {"site,a,b,c\n,m,s,kg\n", .starts = NAMES},
        {"6,3,setosa,virginica,versicolor\n", .starts = ""},
        /* First columns that count or identify. */
        {"Nummer,a,b,c\n", .starts = COUNTING},
        {"t,a,b,c\n", .starts = "0|1|2|3|4|5"},
        {"", .starts = COUNTING},
        {"rownames,a,b,c\n", .starts = CODES},
        {"subject_id,a,b,c\n", .starts = CODES},
        {"PatientID,a,b,c\n", .starts = CODES},
        {"#,a,b,c\n", .starts = TENS},
        {"a\tb\tc\n", .starts = TENS, .separator = '\t'},
        {"a b c\n", .starts = NAMES, .separator = ' '},
        {"My data\n", .starts = "", .separator = ' '},
        /* Labels of any look. */
        {"sample,a,b,c\n", .starts = "#10|#20|#30|control 1|control 2|#4"},
        {"age,a,b,c\n", .starts = "<25|25-29|>35|<25|65+|>35"},
        {"note,a,b,c\n", .starts = "\"two\nlines\"|b|c|d|e|f"},
        {"season,a,b,c\n", .starts = "Autumn|Winter|Spring|average|meanwhile|Summer"},
        {"#a,b,c\n#1.5,2.5,3.5\n", .starts = "", .below = "#7,8,9\n"},
        /* Footnotes. */
        {"site,a,b,c\n", .starts = NAMES,
         .below = "\nSource: the survey, 2020\nAll in metres,,,\n"},
        /* Summaries, in any language. */
        {"site,a,b,c\n", .starts = NAMES, .below = "Summe,5.94,29.74,53.63\n"},
        {"site,a,b,c\n", .starts = NAMES,
         .below = "Moyenne,0.99,4.96,8.94\nÉcart,0.394,0.767,0.551\n"},
        {"site,a,b,c\n", .starts = NAMES,
         .below = "lo,0.52,4.16,8.25\nhi,1.45,5.96,9.65\nmid,0.990,4.957,8.938\n"},
        {"site,a,b,c\n", .starts = NAMES,
         .below = "Median,0.965,4.715,8.93\nMittel,0.99,4.96,8.94\n* in metres\n"},
        {"n,a,b,c\n", .starts = COUNTING, .below = "All,5.94,29.74,53.63\n"},
        {",a,b,c\n", .starts = COUNTING, .below = ",5.9,29.7,53.6\n"}};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        put_table(tables[i]);
        expect_array("t.csv", NULL, "6 x 3", DATA, 0);
    }
}

Test(table_rules, a_doubt_names_the_flag_that_settles_it)
{
    static const struct {
        table table;
        const char *message;
        read_request settled;
    } cases[] = {
        {{"year,a,b,c\n", .starts = "1990|1991|1995|2000|2004|2021"},
         "line 2, column 1 (year)",
         {.index = YES}},
        {{"net,1,1,2\nside,l,r,l\n,,,\n", .starts = TENS}, "--index yes", {.index = YES}},
        {{"Tier,a,b,c\n", .starts = "10430|10070|10980|10260|10550|10790"},
         "--index yes",
         {.index = YES}},
        {{"Proband,a,b,c\n", .starts = CODES}, "--index yes", {.index = YES}},
        {{"", .starts = "100025|61634|100025|897471|1218860|61634"}, "--index yes", {.index = YES}},
        {{"patient,a,b,c\n", .starts = "31|7|18|44|2|25"}, "--index yes", {.index = YES}},
        {{"a b c\n", .starts = CODES, .separator = ' '}, "a header one name short", {.index = YES}},
        {{"gene,10234,9871,20011\n", .starts = NAMES},
         "--header 1",
         {.header_given = true, .header_lines = 1}},
        {{"site,a,b,c\nMittel,0.99,4.957,8.938\n", .starts = NAMES},
         "line 2 sums up others",
         {.header_given = true, .header_lines = 2}},
        {{"site,a,b,c\n# 1,1.5,2.5,3\n", .starts = NAMES}, "--comments no", {.comments = YES}},
        {{"dose,2,5,7\n", .starts = NAMES},
         "--header 1",
         {.header_given = true, .header_lines = 1}},
        {{"site,a,b,c\npine,nd,nd,nd\n", .starts = NAMES},
         "line 2, column 2 (a): 'nd'",
         {.header_given = true, .header_lines = 2}},
        {{"site,a,b,c\n", .starts = NAMES, .below = "#pine,1,2,3\n"},
         "--comments yes",
         {.comments = YES}},
        {{"a,b,c\n", .starts = "", .below = "5.94,29.74,53.63\n"},
         "line 8 and any after it",
         {.summaries = YES}},
        {{"site,a,b,c\n", .starts = NAMES, .below = "Gesamt,5.94,29.74,7\n"},
         "--summaries yes",
         {.summaries = YES}},
        {{"site,a,b,c\n", .starts = NAMES,
          .below = "Q1,0.68,4.41,8.53\nQ3,1.33,5.59,9.34\nMittel,0.990,4.957,8.938\n"},
         "line 8 and any after it",
         {.summaries = YES}},
        {{"site,a,b,c\n", .starts = NAMES,
          .below = "Mittel,0.990,4.957,8.938\nSpanne,0.93,1.8,1.4\n"},
         "line 8 and any after it",
         {.summaries = YES}},
        {{"site,a,b,c\n", .starts = NAMES, .below = "Median,0.965,4.715,8.93\n"},
         "line 8 and any after it",
         {.summaries = YES}},
        {{"site,a,b,c\n", .starts = "oak|elm|ash|On the hill\nfir|yew|box"},
         "line 5 may be a comment",
         {.comments = YES}},
        {{"site,a,b,c\nWorld,5.94,29.74,53.63\n", .starts = NAMES},
         "line 2",
         {.header_given = true, .header_lines = 2}},
        {{"site,a,b,c\n", .starts = NAMES, .below = "pine,1,NA,3\n"},
         "line 8, column 3 (b)",
         {.drop_incomplete = true}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_table(cases[i].table);
        expect_refusal("t.csv", NULL, cases[i].message);
        expect_array("t.csv", &cases[i].settled, "6 x 3", DATA, 0);
    }
}

/* Subtotals under or over groups of four, in a table that is longer than the rows that wait. */
static void put_groups(bool over)
{
    FILE *file = fopen("t.csv", "w");
    cr_assert(file);
    fputs("site,a,b,c\n", file);
    for (size_t group = 0; group < 5; group++)
        for (size_t i = 0; i < 5; i++) {
            const bool subtotal = i == (over ? 0 : 4);
            fputs(subtotal ? "Bezirk" : "Ort", file);
            for (const double *x = DATA + 3 * (group % 3); x < DATA + 3 * (group % 3 + 1); x++)
                fprintf(file, ",%g", subtotal ? x[0] + x[3] + x[6] + x[9] : x[3 * (i - over)]);
            fputc('\n', file);
        }
    cr_assert_eq(fclose(file), 0);
}

Test(table_rules, subtotals_are_no_samples)
{
    put_groups(false);
    expect_refusal("t.csv", NULL, "line 6 sums up others");
    put_groups(true);
    expect_refusal("t.csv", NULL, "line 2 sums up others");
    put_table((table){"site,a,b,c\n", .starts = "oak|elm|ash|Nord,3.94,14.89,27.27\nfir|yew|box",
                      .below = "Süd,2,14.85,26.36\n"});
    expect_refusal("t.csv", &(read_request){.summaries = YES}, "line 5 sums up others");
    put_table((table){"site,a,b,c\n", .starts = "oak|elm|World,5.94,29.74,53.63\nash|fir|yew|box"});
    expect_refusal("t.csv", NULL, "line 4 sums up others");
    put_text("t.csv",
             "oak,1.5,20\nelm,4.25,53\nash,2.5,11\nNord,8.25,84\nfir,1,2\nyew,3,9\nbox,4,4\n");
    expect_refusal("t.csv", NULL, "line 4");
    expect_array("t.csv", &(read_request){.summaries = NO}, "7 x 2",
                 (double[]){1.5, 20, 4.25, 53, 2.5, 11, 8.25, 84, 1, 2, 3, 9, 4, 4}, 0);
}

Test(table_rules, a_few_numbers_may_be_a_header)
{
    put_text("t.csv", "who,1,2,3\nAnn,3,4,5\nBob,1,2,3\nCy,5,1,4\n");
    expect_refusal("t.csv", NULL, "line 1 ('who'");
    put_text("t.csv", "0,1,2\n1.5,7,3\n2.5,4,8\n");
    expect_array("t.csv", NULL, "2 x 3", (double[]){1.5, 7, 3, 2.5, 4, 8}, 0);
    put_text("t.csv", "state,2021\nOhio,-12.4\nIowa,-9.7\nUtah,-26.3\n");
    expect_array("t.csv", NULL, "3 x 1", (double[]){-12.4, -9.7, -26.3}, 0);
    put_text("t.csv", "0\n5.1\n5.3\n5.2\n");
    expect_refusal("t.csv", NULL, "--header 1");
    put_text("t.csv", "who,1,2\nAnn,4,1\nBob,1,2\nCy,5,5\n");
    expect_refusal("t.csv", NULL, "--header 1");
}

Test(table_rules, what_only_resembles_a_rule_is_data)
{
    put_text("t.csv", "a,100,200,300\nb,200,400,600\nc,300,600,900\n");
    expect_array("t.csv", NULL, "3 x 3", (double[]){100, 200, 300, 200, 400, 600, 300, 600, 900},
                 0);
    put_text("t.csv", "price,rooms\n7300,3\n1200,1\n9500,4\n4040,2\n880,1\n");
    expect_array("t.csv", NULL, "5 x 2", (double[]){7300, 3, 1200, 1, 9500, 4, 4040, 2, 880, 1}, 0);
    put_text("t.csv", "1,2,3,4\n5,6,7,8\n9,10,11,12\n");
    expect_array("t.csv", NULL, "3 x 4", (double[]){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, 0);
    put_text("t.csv", "0,0\n1.5,2.5\n3.5,0.5\n");
    expect_array("t.csv", NULL, "3 x 2", (double[]){0, 0, 1.5, 2.5, 3.5, 0.5}, 0);
    put_text("t.csv", "valid,b\n731,1\n12,2\n950,91\n404,3\n88,2\n");
    expect_array("t.csv", NULL, "5 x 2", (double[]){731, 1, 12, 2, 950, 91, 404, 3, 88, 2}, 0);
    put_text("t.csv", "season,K,hPa\nAutumn,299.1,1011.2\nWinter,298.2,1013.0\nSpring,299.6,1011."
                      "9\nSummer,300.1,1010.4\n");
    expect_array("t.csv", NULL, "4 x 2",
                 (double[]){299.1, 1011.2, 298.2, 1013, 299.6, 1011.9, 300.1, 1010.4}, 0);
    put_text("t.csv", "1,2\n2,5\n");
    expect_array("t.csv", NULL, "2 x 2", (double[]){1, 2, 2, 5}, 0);
    put_text("t.csv", "x,y\n1,2\n2,5\n");
    expect_array("t.csv", &(read_request){.index = NO}, "2 x 2", (double[]){1, 2, 2, 5}, 0);
}

static size_t count_samples(void)
{
    array a;
    cr_assert_eq(array_read("t.csv", NULL, &a), RO_OK, "%s", ro_last_error());
    const size_t count = a.total;
    array_free(&a);
    return count;
}

Test(table_rules, a_vector_needs_no_word_on_the_index)
{
    put_text("t.csv", "subject,weight\n11,1\n12,3\n14,2\n17,2\n18,5\n");
    expect_array("t.csv", &(read_request){.labels = true}, "5 x 2",
                 (double[]){11, 1, 12, 3, 14, 2, 17, 2, 18, 5}, 0);
}

Test(table_rules, a_sample_may_match_a_statistic_in_a_few_cells)
{
    put_text("t.csv", "a,10.125,30.5,1,2\nb,20.25,50.125,8,9\nc,60.375,10.75,2,2\n"
                      "d,30.250,30.458,9,1\n");
    cr_expect_eq(count_samples(), 4, "two means of four");
    put_text("t.csv", "a,10.125,1,2\nb,10.25,8,9\nc,10.375,2,2\nd,30.750,9,1\n");
    cr_expect_eq(count_samples(), 4, "one sum of three");
    put_text("t.csv", "a,0.5\nb,1.25\nc,2\nd,0.75\n");
    cr_expect_eq(count_samples(), 4, "one deviation");
}

Test(table_rules, shuffled_numbers_and_much_prose_are_in_doubt)
{
    cr_assert_eq(
        shell("(echo k,x; for i in $(seq 30); do echo $((i * 7 % 31 + 9)),$i.5; done) > t.csv"), 0);
    expect_refusal("t.csv", NULL, "--index yes");
    cr_assert_eq(shell("(echo 4,5; for i in $(seq 20); do echo no data here; done) > t.csv"), 0);
    expect_refusal("t.csv", NULL, "line 2 may be a comment");
}

Test(table_rules, the_decimal_mark_is_shown_or_named)
{
    const read_request comma = {.decimal_mark = ','}, point = {.decimal_mark = '.'};
    put_text("t.csv", "weight\n0,5\n1,25\n2,75\n");
    expect_refusal("t.csv", NULL, "--decimal comma");
    expect_array("t.csv", &comma, "3 x 1", (double[]){0.5, 1.25, 2.75}, 0);
    put_text("t.csv", "0,5\n1,25\n2,75\n3,1\n");
    expect_refusal("t.csv", NULL, "--decimal comma");
    expect_array("t.csv", &comma, "4 x 1", (double[]){0.5, 1.25, 2.75, 3.1}, 0);
    expect_array("t.csv", &point, "4 x 2", (double[]){0, 5, 1, 25, 2, 75, 3, 1}, 0);
    put_text("t.csv", "7,50\n3,05\n");
    expect_refusal("t.csv", NULL, "--decimal comma");
    put_text("t.csv", "7,5\n1,20\n2,75\n3,1\n");
    expect_array("t.csv", NULL, "4 x 2", (double[]){7, 5, 1, 20, 2, 75, 3, 1}, 0);
    put_text("t.csv", "1,5 2,25\n3,5 4,5\n");
    expect_array("t.csv", NULL, "2 x 2", (double[]){1.5, 2.25, 3.5, 4.5}, 0);
    put_text("t.csv", "IBM,Jan 1 2000,39\nIBM,Feb 1 2000,36\n");
    expect_array("t.csv", NULL, "2 x 1", (double[]){39, 36}, 0);
    put_text("t.csv", "1 ,2 ,3\n4 ,6 ,9\n");
    expect_array("t.csv", NULL, "2 x 3", (double[]){1, 2, 3, 4, 6, 9}, 0);
    put_text("t.csv", "share\tcost\tn\n12,5 %\t1.200 €\t7\n-3%\t$4\u00a0000\t2\n");
    expect_refusal("t.csv", NULL, "--decimal point or comma");
    expect_array("t.csv", &comma, "2 x 3", (double[]){12.5, 1200, 7, -3, 4000, 2}, 0);
    put_text("t.csv", "town;people;firms\nA;12.000;900\nB;900;1.100\n");
    expect_refusal("t.csv", NULL, "line 2, column 2 (people): '12.000'");
    expect_array("t.csv", &comma, "2 x 2", (double[]){12000, 900, 900, 1100}, 0);
    expect_array("t.csv", &point, "2 x 2", (double[]){12, 900, 900, 1.1}, 0);
    put_text("t.csv", "\"1,234,567.5\",-2\n\"-1,000\",3\n");
    expect_array("t.csv", &point, "2 x 2", (double[]){1234567.5, -2, -1000, 3}, 0);
    put_text("t.csv", "\"12,34\",2\n5,3\n");
    expect_refusal("t.csv", &point, "'12,34'");
}

Test(table_rules, columns_are_found_by_their_names)
{
    put_table((table){"a\tb\tc\n", .starts = NAMES, .separator = '\t'});
    annotations notes = {0};
    array a;
    const text_list wanted = {2, .items = (char *[]){"c", "a"}};
    const read_request request = {.headings = &wanted, .annotations = &notes, .row_names = true};
    cr_assert_eq(array_read("t.csv", &request, &a), RO_OK);
    cr_expect(a.shape[1] == 2 && a.values[0] == DATA[2] && a.values[3] == DATA[3]);
    cr_expect_str_eq(notes.rows.items[5], "box");
    array_free(&a);
    annotations_free(&notes);
    expect_array("t.csv", &(read_request){.columns = "b"}, "6 x 1",
                 (double[]){4.58, 4.35, 5.96, 4.85, 4.16, 5.84}, 0);
    put_table((table){"a,b,d\n", .starts = ""});
    expect_refusal("t.csv", &(read_request){.headings = &wanted}, "lacks 'c'");
}

Test(table_rules, a_stray_quote_swallows_no_row)
{
    put_text("t.csv", "name,a\nAl,1\n\"Big\" Jim,2\n\"Bo\",3\nCy,4\n");
    expect_refusal("t.csv", NULL, "line 3: a quote");
}

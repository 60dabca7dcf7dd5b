#include "config.h"

#include "demos/support.h"
#include "io/labels.h"

#include <string.h>

TestSuite(labels, .init = enter_scratch, .fini = leave_scratch);

/* The labels, each followed by a blank; or the message. */
static const char *labels_in(const char *path, label_request request)
{
    static char text[RO_TEXT_SIZE];
    label_set l = {0};
    request.count = request.count ? request.count : 4;
    const bool read = labels_read(path, &request, &l) == RO_OK;
    snprintf(text, sizeof text, "%s", read ? "" : ro_last_error());
    for (size_t i = 0; read && i < l.count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s ", l.classes.items[l.of[i]]);
    labels_free(&l);
    return text;
}

#if HAVE_CSV
Test(labels, tables_as_people_save_them)
{
    static const char *const cases[][3] = {
        {"left\nright\nleft\nrest\n", NULL, "left right left rest "},
        {"label\nleft hand\nright hand\nleft hand\nrest\n", NULL,
         "left hand right hand left hand rest "},
        {"condition\na\nb\na\nb\n", NULL, "a b a b "},
        {"a,b,a,b\n", NULL, "a b a b "},
        {"rest\n1\nrest\n2\n", NULL, "rest 1 rest 2 "},
        {"0\n1\n2\n1\n2\n", NULL, "1 2 1 2 "},
        {",0\n0,0\n1,1.0\n2,0\n3,1e0\n", NULL, "0 1 0 1 "},
        {"subject,dx\ns1,ill\ns2,well\ns3,ill\ns4,ill\n", NULL, "ill well ill ill "},
        {"run;Class\n1;a\n1;b\n2;a\n2;b\n", NULL, "a b a b "},
        {"run,side\n1,l\n1,r\n2,l\n2,r\n", NULL, "pick one with --label-column"},
        {"run,side\n1,l\n1,r\n2,l\n2,r\n", "side", "l r l r "},
        {"run,side\n1,l\n1,r\n2,l\n2,r\n", "1", "1 1 2 2 "},
        {"run,side\n1,l\n1,r\n2,l\n2,r\n", "hand", "'hand' is neither"},
        {"0\n0\n1\n0\n1\n", NULL, "5 labels, for 4 samples; if line 1 is a heading"},
        {"0\n0\n1\n0\n1\n", "0", "0 1 0 1 "},
        {"label\na\nb\na\n", NULL, "3 labels, for 4 samples"},
        {"id,label\n1,a\n2,\n3,a\n4,b\n", NULL, "label 1 (counting from 0) is missing"},
        {"0.12\n0.57\n1.3\n0.4\n", NULL, "measurements"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_text("l.csv", cases[i][0]);
        const char *got = labels_in("l.csv", (label_request){.column = cases[i][1]});
        cr_expect(strncmp(got, "l.csv", 5) ? strcmp(got, cases[i][2]) == 0
                                           : strstr(got, cases[i][2]) != NULL,
                  "%s gave %s", cases[i][0], got);
    }
}

Test(labels, they_follow_dropped_samples_and_the_names_of_files)
{
    put_text("l.csv", "file,dx\ns1,a\ns2,b\ns10,c\ns11,a\n");
    const annotations dropped = {.dropped = (size_t[]){0, 2}, .dropped_count = 2};
    cr_expect_str_eq(labels_in("l.csv", (label_request){2, .samples = &dropped}), "b a ");
    char *paths[] = {"d/s1.npy", "d/s10.npy", "d/s11.npy", "d/s2.npy"};
    const label_request request = {.files = &(text_list){4, .items = paths}};
    cr_expect_str_eq(labels_in("l.csv", request), "a c a b ");
    paths[3] = "d/xs2.npy";
    cr_expect(strstr(labels_in("l.csv", request), "but not d/xs2.npy"));
}
#endif

Test(labels, numbers_sort_by_value_before_text)
{
    label_set l = {0};
    cr_assert_eq(
        labels_from_texts(&(text_list){5, .items = (char *[]){"b", "10", "9.0", "a", "9"}}, &l),
        RO_OK);
    cr_expect_arr_eq(l.of, ((size_t[]){3, 1, 0, 2, 0}), 5 * sizeof(size_t));
    labels_free(&l);
}

Test(labels, what_is_written_is_read_back)
{
    const text_list classes = {3, .items = (char *[]){"a, \"b\"", "#é 1", "100%"}};
    for (const char **path =
             (const char *[]) {
                 "l.npy",
#if HAVE_CSV
                     "l.csv",
#endif
                     NULL
             };
         *path; path++) {
        cr_assert_eq(labels_write(*path, &classes, 4, (size_t[]){1, 0, 2, 1}), RO_OK);
        cr_expect_str_eq(labels_in(*path, (label_request){0}), "#é 1 a, \"b\" 100% #é 1 ");
    }
    put_npy("l.npy", ">U1", false, "4,", "\0\0\0a\0\0\0\xE9\0\0\0a\0\0\0b", 16);
    cr_expect_str_eq(labels_in("l.npy", (label_request){0}), "a é a b ");
    put_npy("l.npy", "|i1", false, "2, 2", "\1\2\3\4", 4);
    cr_expect(strstr(labels_in("l.npy", (label_request){0}), "labels are a vector"));
}

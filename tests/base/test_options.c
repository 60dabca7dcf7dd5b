#include "support/checks.h"

typedef struct {
    double rate;
    uint64_t count;
    int colour;
    char path[RO_TEXT_SIZE];
} values;

static const ro_option table[] = {
    {"rate", RO_OPTION_REAL, offsetof(values, rate), "auto", 0, 1, .help = ""},
    {"count", RO_OPTION_COUNT, offsetof(values, count), "3", 1, INFINITY, .help = ""},
    {"colour", RO_OPTION_CHOICE, offsetof(values, colour), "red", .choices = "green|red|re"},
    {"path", RO_OPTION_TEXT, offsetof(values, path), "", .help = ""},
    {0}};

Test(options, defaults_and_values)
{
    values v;
    assert_ok(ro_options_parse(table, NULL, &v));
    cr_assert(isnan(v.rate) && v.count == 3 && v.colour == 1 && !v.path[0]);
    assert_ok(
        ro_options_parse(table, " rate=1 rate=2.5e-1\tcount=1e3 colour=re path=\"a \"\"b\"\n", &v));
    cr_assert(v.rate == 0.25 && v.count == 1000 && v.colour == 2);
    cr_assert_str_eq(v.path, "a \"b");
    assert_ok(ro_options_parse(table, "count=18446744073709551615", &v));
    cr_assert_eq(v.count, UINT64_MAX);
}

Test(options, a_row_without_a_default_keeps_its_field)
{
    const ro_option bare[] = {{"rate", RO_OPTION_REAL, offsetof(values, rate), .max = 1},
                              {"path", RO_OPTION_TEXT, offsetof(values, path), .help = ""},
                              {0}};
    values v = {.rate = 0.5};
    assert_ok(ro_options_parse(bare, "path=a", &v));
    cr_assert(v.rate == 0.5 && strcmp(v.path, "a") == 0);
    assert_refused(ro_options_parse(bare, "rate=auto", &v), RO_BAD_OPTION, "not a number");
}

Test(options, each_mistake_is_named)
{
    static const char *const mistakes[][2] = {{"color=red", "nearest is \"colour\""},
                                              {"rate", "key=value"},
                                              {"rate = 1", "key=value"},
                                              {"rate=", "not a number"},
                                              {"rate=0,5", "not a number"},
                                              {"rate=nan", "not from 0 to 1"},
                                              {"count=-1", "not from 1"},
                                              {"count=1.5", "whole"},
                                              {"count=99999999999999999999", "whole"},
                                              {"count=auto", "not a number"},
                                              {"colour=gree", "green|red|re"},
                                              {"path=\"open", "quote"}};
    values v;
    for (size_t i = 0; i < LENGTH(mistakes); i++)
        assert_refused(ro_options_parse(table, mistakes[i][0], &v), RO_BAD_OPTION, mistakes[i][1]);
    char text[2 * RO_TEXT_SIZE] = "path=";
    memset(text + 5, 'x', RO_TEXT_SIZE);
    assert_refused(ro_options_parse(table, text, &v), RO_BAD_OPTION, "limit");
}

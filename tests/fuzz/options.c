/* Feeds the library's parser of options, with a table that has every type. */
#include <riemopt.h>

#include <stdlib.h>
#include <string.h>

typedef struct {
    double step;
    uint64_t batch;
    int form;
    char trace[RO_TEXT_SIZE];
} settings;

static const ro_option TABLE[] = {
    {"step", RO_OPTION_REAL, offsetof(settings, step), "auto", 0, 10, NULL, ""},
    {"batch", RO_OPTION_COUNT, offsetof(settings, batch), "3", 1, 1000, NULL, ""},
    {"form", RO_OPTION_CHOICE, offsetof(settings, form), "qr", 0, 0, "qr|polar", ""},
    {"trace", RO_OPTION_TEXT, offsetof(settings, trace), "", 0, 0, NULL, ""},
    {0}};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    settings s;
    if (ro_options_parse(TABLE, text, &s) == RO_OK &&
        (s.step < 0 || s.step > 10 || s.batch < 1 || s.batch > 1000 || s.form < 0 || s.form > 1 ||
         strlen(s.trace) >= RO_TEXT_SIZE))
        abort();
    free(text);
    return 0;
}

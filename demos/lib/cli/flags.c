#include "cli/flags.h"

#include "cli/text.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_COLUMN = 24, LINE_WIDTH = 79, VERSION_CODE = 256, FIRST_FLAG_CODE };

void print_help_row(const char *term, const char *text)
{
    int column = printf("  %s", term);
    if (column + 2 > TEXT_COLUMN)
        column = LINE_WIDTH;
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        const int blanks = column < TEXT_COLUMN ? TEXT_COLUMN - column : 1;
        column += printf("%*s%.*s", blanks, "", length, text);
        text += length;
        text += strspn(text, " ");
    }
    putchar('\n');
}

void print_option_help(const ro_option *table)
{
    for (const ro_option *o = table; o && o->name; o++) {
        char term[128], text[1024];
        snprintf(term, sizeof term, "%s=%s", o->name, o->initial ? o->initial : "");
        if (o->choices)
            snprintf(text, sizeof text, "%s (%s)", o->help, o->choices);
        print_help_row(term, o->choices ? text : o->help);
    }
}

static void print_help(const command *c)
{
    printf("Usage: %s %s\n%s\n\nOptions:\n", program_name(), c->usage, c->summary);
    for (const flag *f = c->flags; f->name; f++) {
        char term[128];
        snprintf(term, sizeof term, "--%s%s%s", f->name, f->value ? " " : "",
                 f->value ? f->value : "");
        print_help_row(term, f->help);
    }
    print_help_row("-h, --help", "print this help");
    print_help_row("--version", "print the version and the kernels in use");
    if (c->more_help)
        c->more_help();
    puts("\nExit status:\n  0 done, 1 failed, 2 wrong usage, 3 stopped before it converged.");
}

void print_version(void)
{
    printf("%s %s\n\nKernels: %s. BLAS: %s.\n", program_name(), ro_version(), ro_kernels_name(),
           ro_blas_name());
}

static ro_status store_number(const flag *f, const char *text)
{
    char *end;
    const double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value) || (f->count && value != floor(value)))
        return FAIL(RO_BAD_OPTION, "--%s takes a %snumber, not '%s'", f->name,
                    f->count ? "whole " : "", text);
    const double max = f->max != 0 ? f->max : f->count ? 0x1p53 : INFINITY;
    if (value < f->min || value > max)
        return FAIL(RO_BAD_OPTION, "--%s must be at %s %.16g, not %s", f->name,
                    value < f->min ? "least" : "most", value < f->min ? f->min : max, text);
    if (f->count)
        *f->count = (size_t)value;
    else
        *f->real = value;
    return RO_OK;
}

static ro_status store_choice(const flag *f, const char *text)
{
    char words[LINE_WIDTH], *rest = words;
    snprintf(words, sizeof words, "%s", f->value);
    for (*f->choice = 1; rest; ++*f->choice)
        if (text_is_among(text, text_cut(&rest, "|")))
            return RO_OK;
    return FAIL(RO_BAD_OPTION, "--%s takes %s, not '%s'", f->name, f->value, text);
}

static ro_status store(const flag *f, const char *text)
{
    if (f->on)
        *f->on = true;
    else if (!*text)
        return FAIL(RO_BAD_OPTION, "--%s has an empty value", f->name);
    else if (f->text)
        *f->text = text;
    else if (f->choice)
        return store_choice(f, text);
    else if (!f->list)
        return store_number(f, text);
    else if (f->list->count < MAX_REPEATS)
        f->list->items[f->list->count++] = text;
    else
        return FAIL(RO_BAD_OPTION, "--%s is given more than %d times", f->name, MAX_REPEATS);
    return RO_OK;
}

/* The failure for getopt's '?' or ':'. */
static ro_status refuse(int code, const char *argument)
{
    if (code == ':')
        return FAIL(RO_BAD_OPTION, "%s needs a value", argument);
    if (optopt >= VERSION_CODE)
        return FAIL(RO_BAD_OPTION, "%s: this flag takes no value", argument);
    if (optopt)
        return FAIL(RO_BAD_OPTION, "unknown flag -%c", optopt);
    return FAIL(RO_BAD_OPTION, "unknown flag %s", argument);
}

ro_status parse_flags(const command *c, int argc, char **argv, operands *rest)
{
    struct option known[MAX_FLAGS + 3] = {{"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, VERSION_CODE}};
    bool given[MAX_FLAGS] = {false};
    int count = 0;
    for (const flag *f = c->flags; f->name && count < MAX_FLAGS; f++, count++)
        known[count + 2] = (struct option){f->name, f->on ? no_argument : required_argument, NULL,
                                           FIRST_FLAG_CODE + count};
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (code == 'h' || code == VERSION_CODE) {
            code == 'h' ? print_help(c) : print_version();
            exit(exit_status(RO_OK));
        }
        if (code < FIRST_FLAG_CODE)
            return refuse(code, argv[optind - 1]);
        TRY(store(&c->flags[code - FIRST_FLAG_CODE], optarg));
        given[code - FIRST_FLAG_CODE] = true;
    }
    for (int i = 0; i < count; i++)
        if (c->flags[i].required && !given[i])
            return FAIL(RO_BAD_OPTION, "--%s is required", c->flags[i].name);
    *rest = (operands){(size_t)(argc - optind), argv + optind};
    return RO_OK;
}

const flag *join_flags(const flag *first, const flag *second, flag all[MAX_FLAGS + 1])
{
    size_t count = 0;
    while (first->name && count < MAX_FLAGS)
        all[count++] = *first++;
    while (second->name && count < MAX_FLAGS)
        all[count++] = *second++;
    all[count] = (flag){0};
    return all;
}

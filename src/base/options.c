#include "base/options.h"

#include "base/arena.h"

#include "base/print.h"
#include "base/status.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 64 };

static const char blanks[] = " \t\r\n";

/* Levenshtein's distance, one row of its table at a time. */
void ro_spelling_offer(ro_spelling *spelling, const char *name)
{
    const size_t length = strnlen(spelling->misspelt, NAME_SIZE - 1);
    size_t row[NAME_SIZE];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (const char *c = name; *c; c++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const bool differ = tolower((unsigned char)spelling->misspelt[j - 1]) != *c;
            const size_t replaced = diagonal + differ;
            diagonal = row[j];
            row[j] = ro_min(replaced, ro_min(row[j], row[j - 1]) + 1);
        }
    }
    /* A name that holds the whole word, as max_iterations holds "iterations", is as good as near.
     */
    const size_t edits = ro_min(row[length], strstr(name, spelling->misspelt) ? 2 : SIZE_MAX);
    if (!spelling->nearest || edits < spelling->edits) {
        spelling->nearest = name;
        spelling->edits = edits;
    }
}

typedef struct {
    const ro_option *option;
    void *field; /* NULL if another reader stores it */
} slot;

static slot find(const ro_option_set *sets, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        for (const ro_option *o = sets[i].table; o && o->name; o++)
            if (strcmp(o->name, name) == 0)
                return (slot){o, sets[i].values ? (char *)sets[i].values + o->offset : NULL};
    return (slot){0};
}

static ro_status refuse_name(const ro_option_set *sets, size_t count, const char *name)
{
    ro_spelling spelling = {.misspelt = name};
    for (size_t i = 0; i < count; i++)
        for (const ro_option *o = sets[i].table; o && o->name; o++)
            ro_spelling_offer(&spelling, o->name);
    if (!spelling.nearest)
        return ro_fail(RO_BAD_OPTION, "unknown option \"%s\": there are none to set", name);
    return ro_fail(RO_BAD_OPTION, "unknown option \"%s\"; the nearest is \"%s\"", name,
                   spelling.nearest);
}

static ro_status check_range(const ro_option *o, double value)
{
    if (value >= o->min && value <= o->max)
        return RO_OK;
    return ro_fail(RO_BAD_OPTION, "option %s: %g is not from %g to %g", o->name, value, o->min,
                   o->max);
}

static ro_status store_number(slot s, double value)
{
    const ro_option *o = s.option;
    if (o->type != RO_OPTION_REAL && o->type != RO_OPTION_COUNT)
        return ro_fail(RO_BAD_OPTION, "option %s takes text, not a number", o->name);
    RO_TRY(check_range(o, value));
    if (o->type == RO_OPTION_REAL)
        *(double *)s.field = value;
    else if (value == floor(value) && value < 0x1p64)
        *(uint64_t *)s.field = (uint64_t)value;
    else
        return ro_fail(RO_BAD_OPTION, "option %s: %g is not a whole number below 2^64", o->name,
                       value);
    return RO_OK;
}

static ro_status parse_number(slot s, const char *text)
{
    const ro_option *o = s.option;
    if (strcmp(text, "auto") == 0 && o->initial && strcmp(o->initial, "auto") == 0) {
        if (o->type == RO_OPTION_REAL)
            *(double *)s.field = NAN;
        else
            *(uint64_t *)s.field = 0;
        return RO_OK;
    }
    char *end;
    if (o->type == RO_OPTION_COUNT && isdigit((unsigned char)*text)) {
        errno = 0;
        const uint64_t whole = strtoull(text, &end, 10); /* all 64 bits, which a double lacks */
        if (!*end && !errno) {
            RO_TRY(check_range(o, (double)whole));
            *(uint64_t *)s.field = whole;
            return RO_OK;
        }
    }
    double value;
    if (!ro_scan_number(text, &end, &value))
        return ro_no_memory();
    if (end == text || *end)
        return ro_fail(RO_BAD_OPTION, "option %s: \"%s\" is not a number", o->name, text);
    return store_number(s, value);
}

static ro_status parse_choice(slot s, const char *text)
{
    const char *choice = s.option->choices;
    for (int position = 0; *choice; position++) {
        const size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncmp(choice, text, length) == 0) {
            *(int *)s.field = position;
            return RO_OK;
        }
        choice += length + (choice[length] == '|');
    }
    return ro_fail(RO_BAD_OPTION, "option %s: \"%s\" is not one of %s", s.option->name, text,
                   s.option->choices);
}

static ro_status refuse_length(const char *name)
{
    return ro_fail(RO_BAD_OPTION, "option %s: the value is over the limit of %d bytes", name,
                   RO_TEXT_SIZE - 1);
}

static ro_status parse_value(slot s, const char *text)
{
    if (!s.field)
        return RO_OK;
    if (s.option->type == RO_OPTION_CHOICE)
        return parse_choice(s, text);
    if (s.option->type != RO_OPTION_TEXT)
        return parse_number(s, text);
    if (strlen(text) >= RO_TEXT_SIZE)
        return refuse_length(s.option->name);
    memcpy(s.field, text, strlen(text) + 1);
    return RO_OK;
}

/* Reads the pair at *text, and moves past it. */
static ro_status next_pair(const char **text, char name[NAME_SIZE], char value[RO_TEXT_SIZE])
{
    const char *c = *text;
    const size_t length = strcspn(c, "= \t\r\n"), kept = ro_min(length, NAME_SIZE - 1);
    memcpy(name, c, kept);
    name[kept] = '\0';
    if (c[length] != '=' || length == 0)
        return ro_fail(RO_BAD_OPTION,
                       "options are key=value, with no blank at the =; found \"%.*s\"",
                       (int)ro_min(strcspn(c, blanks), NAME_SIZE), c);
    c += length + 1;

    const bool quoted = *c == '"';
    size_t used = 0;
    for (c += quoted; *c && (quoted ? *c != '"' || c[1] == '"' : !strchr(blanks, *c)); c++) {
        if (used == RO_TEXT_SIZE - 1)
            return refuse_length(name);
        c += quoted && *c == '"';
        value[used++] = *c;
    }
    value[used] = '\0';
    if (quoted && !*c)
        return ro_fail(RO_BAD_OPTION, "option %s: the quote is not closed", name);
    *text = c + quoted;
    return RO_OK;
}

static ro_status read_sets(const ro_option_set *sets, size_t count, const char *text, bool strict)
{
    for (size_t i = 0; i < count; i++)
        for (const ro_option *o = sets[i].table; o && o->name && sets[i].values; o++)
            if (o->initial) /* otherwise the field keeps what the caller put there */
                RO_TRY(parse_value((slot){o, (char *)sets[i].values + o->offset}, o->initial));
    while (text && *(text += strspn(text, blanks))) {
        char name[NAME_SIZE], value[RO_TEXT_SIZE];
        value[0] = '\0';
        RO_TRY(next_pair(&text, name, value));
        const slot s = find(sets, count, name);
        if (!s.option && strict)
            return refuse_name(sets, count, name);
        RO_TRY(parse_value(s, value));
    }
    return RO_OK;
}

ro_status ro_options_read(const ro_option_set *sets, size_t count, const char *text)
{
    return read_sets(sets, count, text, true);
}

ro_status ro_options_pick(const ro_option *table, const char *text, void *values)
{
    return read_sets(&(ro_option_set){table, values}, 1, text, false);
}

ro_status ro_options_parse(const ro_option *table, const char *options, void *values)
{
    if (table && table->name)
        RO_NEED(values);
    return ro_options_read(&(ro_option_set){table, values}, 1, options);
}

ro_status ro_options_set_real(const ro_option_set *sets, size_t count, const char *name,
                              double value)
{
    RO_NEED(name);
    const slot s = find(sets, count, name);
    return s.field ? store_number(s, value) : refuse_name(sets, count, name);
}

ro_status ro_options_set_text(const ro_option_set *sets, size_t count, const char *name,
                              const char *value)
{
    RO_NEED(name);
    RO_NEED(value);
    const slot s = find(sets, count, name);
    return s.field ? parse_value(s, value) : refuse_name(sets, count, name);
}

#include "io/formats/cell.h"

#include "cli/text.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400, EXACT_DIGITS = 15, EXACT_POWER = 22 };
static const char DIGITS[] = "0123456789", TYPOGRAPHIC_MINUS[] = "\xE2\x88\x92";

/* A number without its sign, as digits * 10^power. */
typedef struct {
    uint64_t digits; /* meaningful up to 19 of them */
    long count, whole_count, power;
    char mark;
    bool exponent, fortran;
} decimal;

static const char *scan_digits(const char *c, uint64_t *value, long *count)
{
    const char *start = c;
    uint64_t number = *value; /* which the text cannot alias */
    for (; *c >= '0' && *c <= '9'; c++)
        number = 10 * number + (uint64_t)(*c - '0');
    *value = number;
    *count += c - start;
    return c;
}

static bool scan_decimal(const char *c, decimal *d)
{
    c = scan_digits(c, &d->digits, &d->count);
    d->whole_count = d->count;
    if (*c == '.' || *c == ',') {
        d->mark = *c;
        c = scan_digits(c + 1, &d->digits, &d->count);
        d->power = d->whole_count - d->count;
    }
    if (*c == 'e' || *c == 'E' || *c == 'D' || *c == 'd') { /* D is Fortran's */
        d->exponent = true;
        d->fortran = *c == 'D' || *c == 'd';
        c++;
        const int sign = *c == '-' ? -1 : 1;
        uint64_t exponent = 0;
        long length = 0;
        c = scan_digits(c + (*c == '-' || *c == '+'), &exponent, &length);
        if (length == 0 || length > 9)
            return false;
        d->power += sign * (long)exponent;
    }
    return d->count > 0 && *c == '\0' && (d->mark != ',' || d->count > d->whole_count);
}

static double rewritten_value(const char *text)
{
    char plain[LONGEST_NUMBER];
    if (snprintf(plain, sizeof plain, "%s", text) >= LONGEST_NUMBER)
        return NAN;
    for (char *c = plain; (c = strpbrk(c, ",Dd"));)
        *c = *c == ',' ? '.' : 'e';
    return strtod(plain, NULL);
}

static double decimal_value(const char *text, const decimal *d)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    /* Both operands are exact, so the one rounding is the right one (Clinger, 1990). */
    if (d->count <= EXACT_DIGITS && labs(d->power) <= EXACT_POWER)
        return d->power < 0 ? (double)d->digits / powers[-d->power]
                            : (double)d->digits * powers[d->power];
    return d->mark == ',' || d->fortran ? rewritten_value(text) : strtod(text, NULL);
}

bool starts_with_sheet_error(const char *text)
{
    if (*text != '#')
        return false;
    const size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(text, "#N/A", 4) == 0 ||
           (length >= 3 && (text[1 + length] == '!' || text[1 + length] == '?'));
}

/* Copies a number without its thousands separators. Returns whether they part groups of three. */
static bool ungroup(const char *text, char mark, char plain[LONGEST_NUMBER])
{
    const char *separators = mark == ',' ? ".' " : ",' ";
    size_t length = strspn(text, DIGITS);
    if (length < 1 || length > 3 || *text == '0' || strlen(text) >= LONGEST_NUMBER)
        return false;
    for (;
         text[length] && strchr(separators, text[length]) && strspn(text + length + 1, DIGITS) == 3;
         text += length + 1, length = 3)
        plain += sprintf(plain, "%.*s", (int)length, text);
    sprintf(plain, "%s", text);
    return !strpbrk(text, separators);
}

/* Digits among brackets, currencies and separators; but no date, range or bound, such as <25. */
static bool is_dressed_number(const char *text)
{
    static const char dress[] = "0123456789.,' %$()\xC2\xA0\xA3\xA5\xE2\x82\xAC\x80\xAF";
    const char *rest = text + strspn(text, dress);
    int date = 0;
    if (!strpbrk(text, DIGITS) || (*rest && strcmp(rest, "-") != 0))
        return false;
    sscanf(text, "%*4[0-9].%*2[0-9].%*4[0-9]%n", &date);
    return date == 0;
}

static cell_kind other_kind(const char *text, const char *unsigned_text)
{
    if (!*text)
        return CELL_EMPTY;
    if (!text[strspn(text, ".?-*:")] || text_is_among(unsigned_text, "na|n/a|nan|null|none|<na>") ||
        starts_with_sheet_error(text))
        return CELL_MISSING;
    return text_is_among(unsigned_text, "inf|infinity") || is_dressed_number(unsigned_text)
               ? CELL_GARBLED
               : CELL_TEXT;
}

cell read_cell(const char *text, char mark)
{
    const bool typographic = *text == *TYPOGRAPHIC_MINUS && !strncmp(text, TYPOGRAPHIC_MINUS, 3);
    /* Signs come at random, so nothing branches on them. */
    static const double signs[] = {1, -1};
    const bool minus = *text == '-';
    const char *rest = text + (typographic ? 3 : minus | (*text == '+'));
    char plain[LONGEST_NUMBER];
    const char *number = mark && ungroup(rest, mark, plain) ? plain : rest;
    decimal d = {0};
    if (!scan_decimal(number, &d) || (mark && d.mark && d.mark != mark))
        return (cell){.value = NAN, .kind = other_kind(text, rest)};
    const double value = signs[typographic | minus] * decimal_value(number, &d);
    if (!isfinite(value))
        return (cell){.value = NAN, .kind = CELL_GARBLED};
    const bool may_group = !mark && d.count - d.whole_count == 3 && d.whole_count >= 1 &&
                           d.whole_count <= 3 && *rest != '0' && !d.exponent;
    const cell_kind kind = !d.mark         ? CELL_PLAIN
                           : d.mark == '.' ? (may_group ? CELL_POINT_GROUP : CELL_POINT)
                                           : (may_group ? CELL_COMMA_GROUP : CELL_COMMA);
    return (cell){.value = value, .kind = kind, .last_digit = (int)d.power};
}

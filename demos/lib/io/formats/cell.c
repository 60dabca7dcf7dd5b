#include "io/formats/cell.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static bool is_one_of(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strcasecmp(text, *words) == 0)
            return true;
    return false;
}

bool starts_with_sheet_error(const char *text)
{
    if (*text != '#')
        return false;
    const size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(text, "#N/A", 4) == 0 ||
           (length >= 3 && (text[1 + length] == '!' || text[1 + length] == '?'));
}

/* Digits among signs, brackets and currencies, but no date such as 2024-01-31 or 31.01.2024. */
static bool resembles_number(const char *text)
{
    const char *digits = strpbrk(text, DIGITS);
    if (!digits || strpbrk(text, "/:_"))
        return false;
    for (const char *c = text; *c; c++)
        if (((*c | 32) >= 'a' && (*c | 32) <= 'z') || (*c == '-' && c > digits && c[1]))
            return false;
    int length = 0;
    sscanf(text, "%*4[0-9].%*2[0-9].%*4[0-9]%n", &length);
    return length == 0;
}

static cell_kind other_kind(const char *text, const char *unsigned_text)
{
    static const char *const missing[] = {"",    ".",    "?",    "-",    "na", "n/a",
                                          "nan", "null", "none", "<na>", NULL};
    static const char *const infinite[] = {"inf", "infinity", NULL};
    if (!*text)
        return CELL_EMPTY;
    if (is_one_of(unsigned_text, missing) || starts_with_sheet_error(text))
        return CELL_MISSING;
    return is_one_of(unsigned_text, infinite) || resembles_number(text) ? CELL_GARBLED : CELL_TEXT;
}

cell_kind read_cell(const char *text, double *value)
{
    const bool typographic = *text == *TYPOGRAPHIC_MINUS && !strncmp(text, TYPOGRAPHIC_MINUS, 3);
    /* Signs come at random, so nothing branches on them. */
    static const double signs[] = {1, -1};
    const bool minus = *text == '-';
    const char *rest = text + (typographic ? 3 : minus | (*text == '+'));
    decimal d = {0};
    if (value)
        *value = NAN;
    if (!scan_decimal(rest, &d))
        return other_kind(text, rest);
    const bool surely_finite = d.count + labs(d.power) < DBL_MAX_10_EXP;
    const double size = value || !surely_finite ? decimal_value(rest, &d) : 0;
    if (!isfinite(size))
        return CELL_GARBLED;
    if (value)
        *value = signs[typographic | minus] * size;
    if (d.mark != ',')
        return d.mark == '.' || d.exponent ? CELL_POINT : CELL_WHOLE;
    const bool grouped = d.count - d.whole_count == 3 && d.whole_count >= 1 && d.whole_count <= 3 &&
                         *rest != '0' && !d.exponent;
    return grouped ? CELL_GROUPED : CELL_COMMA;
}

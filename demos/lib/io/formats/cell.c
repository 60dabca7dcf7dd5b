#include "io/formats/cell.h"

#include "cli/text.h"

#include <ctype.h>
#include <float.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In UTF-8, the bytes of the blanks; and with them those of %, the dollar, pound, yen and euro. */
#define BLANK_BYTES " \xC2\xA0\xE2\x80\xAF"
#define UNITS BLANK_BYTES "%$\xA3\xA5\x82\xAC"

/* x86's long double holds 19 digits and 10^27 exactly; a double holds 15 and 10^22. */
enum { EXACT_DIGITS = LDBL_MANT_DIG == 64 ? 19 : 15, EXACT_POWER = LDBL_MANT_DIG == 64 ? 27 : 22 };
enum { LONGEST_NUMBER = 400, LONGEST_EXPONENT = 9, MOST_EXPONENT = 10000000, EXPONENT_SIZE = 16 };

/* Appends a run of digits to *value, which holds up to 19, and returns the run's end. */
static const char *scan_digits(const char *c, uint64_t *value)
{
    for (; *c >= '0' && *c <= '9'; c++)
        *value = 10 * *value + (uint64_t)(*c - '0');
    return c;
}

/* The digits up to `end`, whatever stands between them, times 10^power. With exact operands one
 * rounding is right (Clinger, 1990), and so is a second one that does not start halfway. */
static double scale(const char *c, const char *end, uint64_t digits, int power)
{
    static const long double powers[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                         1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                         1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                         1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    if (end - c <= DBL_DIG && power <= 0 && power >= -DBL_DIG)
        return (double)(int64_t)digits / (double)powers[-power];
    if (end - c <= EXACT_DIGITS + !isdigit((unsigned char)c[1]) && abs(power) <= EXACT_POWER) {
        const long double x = power < 0 ? digits / powers[-power] : digits * powers[power];
        const long double mirrored = 2 * x - (double)x;
        if (mirrored == x || mirrored != (double)mirrored)
            return (double)x;
    }
    char plain[LONGEST_NUMBER + EXPONENT_SIZE], *out = plain;
    for (; c < end && out < plain + LONGEST_NUMBER; c++)
        if (isdigit((unsigned char)*c))
            *out++ = *c;
    snprintf(out, EXPONENT_SIZE, "e%d", power);
    return c < end ? NAN : strtod(plain, NULL);
}

/* A number without its sign, or else NaN. */
static double read_number(const char *text, char mark, cell_kind *kind, int *power)
{
    uint64_t digits = 0, exponent = 0;
    const char *c = scan_digits(text, &digits);
    if (!*c && c > text && c <= text + DBL_DIG)
        return (double)(int64_t)digits;
    const bool may_group = c > text && c <= text + 3 && *text != '0';
    const char *gaps = mark == ',' ? ".'" BLANK_BYTES : ",'" BLANK_BYTES;
    while (mark && may_group && strspn(c + strspn(c, gaps), "0123456789") == 3)
        c = scan_digits(c + strspn(c, gaps), &digits);
    if ((*c == '.' || (*c == ',' && c > text && isdigit((unsigned char)c[1]))) &&
        (!mark || *c == mark)) {
        const char *point = c;
        c = scan_digits(point + 1, &digits);
        *power = (int)(point + 1 - c);
        const bool doubtful = !mark && may_group && *power == -3 && !*c;
        *kind = (*point == '.' ? CELL_POINT : CELL_COMMA) + doubtful;
    }
    const char *end = c, *start = c + 1 + (*c && (c[1] == '-' || c[1] == '+'));
    if (*c && strchr("eEdD", *c) && isdigit((unsigned char)*start)) { /* D is Fortran's */
        c = scan_digits(start, &exponent);
        *power += (end[1] == '-' ? -1 : 1) * (int)(exponent % MOST_EXPONENT);
    }
    const bool whole_cell = !c[mark ? strspn(c, UNITS) : 0] && end > text + (*text == '.');
    return whole_cell && c - end < LONGEST_EXPONENT ? scale(text, end, digits, *power) : NAN;
}

/* Digits among brackets, units and separators are garbled; a date, range or bound is text. */
static cell_kind other_kind(const char *text, const char *bare)
{
    if (!text[strspn(text, ".?-*:")] || text_is_among(bare, "na|n/a|#n/a|nan|null|none|<na>") ||
        (*text == '#' && fnmatch("#[A-Z][A-Z]*[?!]", text, 0) == 0))
        return *text ? CELL_MISSING : CELL_EMPTY;
    const char *rest = bare + strspn(bare, "0123456789.,'()" UNITS);
    const bool dressed = (!*rest || strcmp(rest, "-") == 0) && strpbrk(bare, "0123456789") &&
                         fnmatch("*.[0-9].[0-9]*", bare, 0) &&
                         fnmatch("*.[0-9][0-9].[0-9]*", bare, 0);
    return dressed || text_is_among(bare, "inf|infinity") ? CELL_GARBLED : CELL_TEXT;
}

cell read_cell(const char *text, char mark)
{
    const bool typographic = *text == *"−" && strncmp(text, "−", 3) == 0, minus = *text == '-';
    const char *bare = text + (typographic ? 3 : minus | (*text == '+'));
    cell_kind kind = CELL_PLAIN;
    int power = 0;
    const double x = read_number(bare + (mark ? strspn(bare, UNITS) : 0), mark, &kind, &power);
    if (isfinite(x)) /* signs come at random, so nothing branches on them */
        return (cell){x * (1 - 2 * (typographic | minus)), kind, power};
    return (cell){NAN, isinf(x) ? CELL_GARBLED : other_kind(text, bare), 0};
}

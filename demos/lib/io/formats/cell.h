/* What one cell of a text table holds. */
#ifndef DEMOS_IO_FORMATS_CELL_H
#define DEMOS_IO_FORMATS_CELL_H

#include <stdbool.h>

typedef enum {
    CELL_PLAIN,       /* 12, 1e3 */
    CELL_POINT,       /* 1.5 */
    CELL_POINT_GROUP, /* 1.500, which may mean 1500 */
    CELL_COMMA,       /* 1,5 */
    CELL_COMMA_GROUP, /* 1,500, which may too */
    CELL_EMPTY,
    CELL_MISSING, /* NA, NaN, #DIV/0! */
    CELL_GARBLED, /* meant as a number: inf, 1,234.5, 12%, (3.5) */
    CELL_TEXT,    /* a label or a date */
    CELL_KINDS
} cell_kind;

typedef struct {
    double value; /* the nearest double, or NaN if it is no number */
    cell_kind kind;
    int last_digit; /* its power of ten */
} cell;

static inline bool is_number(cell_kind kind)
{
    return kind < CELL_EMPTY;
}

/* `text` has no blanks around it. With a decimal `mark`, and not 0, a number may be written for
 * display, with thousands separators and a unit: $1,200 or 12%. */
cell read_cell(const char *text, char mark);

#endif

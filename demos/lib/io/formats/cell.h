/* What one cell of a text table holds. */
#ifndef DEMOS_IO_FORMATS_CELL_H
#define DEMOS_IO_FORMATS_CELL_H

#include <stdbool.h>

typedef enum {
    CELL_WHOLE,   /* 12 */
    CELL_POINT,   /* 1.5, 1e3 */
    CELL_COMMA,   /* 1,5 */
    CELL_GROUPED, /* 1,500: read with a decimal comma, though it may mean 1500 */
    CELL_EMPTY,
    CELL_MISSING, /* NA, NaN, #DIV/0! */
    CELL_GARBLED, /* meant as a number: inf, 1,234.5, 12%, (3.5) */
    CELL_TEXT,    /* a label or a date */
    CELL_KINDS
} cell_kind;

static inline bool is_number(cell_kind kind)
{
    return kind < CELL_EMPTY;
}

/* `text` has no blanks around it. The value is the nearest double, or NaN if it is no number.
 * With `value` NULL the conversion is spared. */
cell_kind read_cell(const char *text, double *value);

/* Whether `text` starts with an error of a spreadsheet, such as #N/A. */
bool starts_with_sheet_error(const char *text);

#endif

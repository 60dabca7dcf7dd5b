/* The rows of a text table: its lines without the comments, split into cells by libcsv. */
#ifndef DEMOS_IO_FORMATS_ROW_H
#define DEMOS_IO_FORMATS_ROW_H

#include "io/formats/cell.h"
#include "io/formats/source.h"

#include <csv.h>

enum { BLANKS = ' ' }; /* as a separator: any run of spaces and tabs */

typedef struct {
    size_t start; /* of its text, in the row's */
    double value;
    cell_kind kind;
} cell;

/* Start from {0}. One row can be split into again and again. */
typedef struct {
    cell *cells;
    size_t count;
    size_t filled; /* the count without the empty cells at the end */
    size_t numbers, texts;
    bool quote_open; /* the line ended inside quotes */
    bool kinds_only; /* set it to convert no cell but the first, which may count the rows */

    char *text;
    size_t text_size, text_capacity, cell_capacity;
    struct csv_parser parser;
    char separator;
    ro_status status;
} row;

/* Splits a line. With `continued` it goes on with a row whose quote is open. */
ro_status row_split(row *r, span line, char separator, bool continued);
void row_free(row *r);

static inline const char *row_text(const row *r, size_t column)
{
    return r->text + r->cells[column].start;
}

bool is_comment(span line);

#endif

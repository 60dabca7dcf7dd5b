/* The rows of a text table, split into cells by libcsv. */
#ifndef DEMOS_IO_FORMATS_ROW_H
#define DEMOS_IO_FORMATS_ROW_H

#include "io/array.h"
#include "io/formats/cell.h"
#include "io/formats/source.h"

#include <csv.h>

/* As separators: any run of spaces and tabs, and none. */
enum { BLANKS = ' ', ONE_COLUMN = '\037' };

/* Start from {0}. One row can be read into again and again. */
typedef struct {
    cell *cells;
    size_t line;
    size_t count, filled; /* of the cells; and without the empty ones at the end */
    size_t numbers, texts;
    bool marked; /* it starts as a comment does, though it may be a sample such as "#10" */
    bool quoted; /* its first cell is */

    char *text, decimal_mark;
    size_t text_size, text_capacity, cell_capacity;
    struct csv_parser parser;
    int separator;
    bool quote_open;
    ro_status status;
} row;

/* Takes the next row that holds anything and is not plainly a comment. At the end, count is 0. */
ro_status row_read(source *s, int separator, const read_request *request, row *r);
void row_free(row *r);

static inline const char *row_text(const row *r, size_t column)
{
    return r->text + r->cells[column].start;
}

#endif

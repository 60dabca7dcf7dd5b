/* A text table while it is read. Its first rows give the separator (preview.c) and the header
 * (layout.c). All its rows then show which rows (summary.c) and columns (columns.c) are data. */
#ifndef DEMOS_IO_FORMATS_TABLE_H
#define DEMOS_IO_FORMATS_TABLE_H

#include "cli/memory.h"
#include "io/formats/cell.h"
#include "io/formats/formats.h"

/* Under these a column names the samples or their classes, even if it holds numbers. */
#define LABEL_HEADINGS "id|index|label|class|name|date|Unnamed: 0|rownames|#"

enum { BLANKS = ' ', ONE_COLUMN = '\037' }; /* separators: any run of spaces and tabs, and none */
enum { PREVIEW_ROWS = 200, HELD_ROWS = 12, EXAMPLE_SIZE = 28 };

/* One row can be read into again and again. */
typedef struct {
    cell *cells;
    char **text, *bytes; /* that of each cell, which lies in the bytes */
    size_t cell_capacity, text_capacity, byte_capacity;
    size_t line, numbers, texts;
    size_t count, filled; /* of the cells; and without the empty ones at the end */
    bool marked;          /* it starts as a comment does, though it may be a sample such as "#10" */
} row;

/* What a column has held so far. */
typedef struct {
    size_t numbers, most_line;
    double origin, sum, squares; /* the sums are of the numbers less the first */
    double least, most;
    bool fractional, wanted;
    size_t count[CELL_KINDS], first_line[CELL_KINDS];
    char example[CELL_KINDS][EXAMPLE_SIZE]; /* the first cell of each kind */
} column;

/* Set the first group of members, and the others to 0. */
typedef struct {
    const read_request *request;
    const char *headings; /* that mark a header */
    bool as_text, ragged; /* the cells need not be numbers; nor the rows of one length */

    row rows[PREVIEW_ROWS + HELD_ROWS + 1]; /* the preview; and the latest rows */
    row *first, *end;                       /* of the preview's samples */
    int separator;
    size_t length, width; /* of a typical row, and without a last separator; 0 if there is none */
    size_t first_line;    /* of the data */
    text_list names;      /* of the columns, or none */
    bool named_rows;      /* the first column holds text */
    bool short_header;    /* the names start at the second, as R writes them */

    size_t count, capacity;       /* of the samples so far */
    column *columns;              /* and room for a copy */
    size_t labels;                /* the request's column of labels */
    size_t picked_count, *picked; /* the columns of the data, in their order */
} table;

/* Takes the next row that holds anything and is not plainly a comment. At the end, count is 0. */
ro_status row_read(source *s, int separator, const read_request *request, row *r);

/* Looks ahead in `s`, takes nothing, and sets the preview and the separator. */
ro_status read_preview(source *s, table *t);

/* Sets the second group of members, and takes the lines above the data. */
ro_status find_layout(source *s, table *t);
void table_free(table *t);

/* As row_read, for a row of data, which has at least the table's width. */
ro_status read_data_row(source *s, const table *t, row *r);

/* Adds `count` cells of a row, from cell `first` on, to as many columns. */
void survey(column *columns, const row *r, size_t first, size_t count);

/* The column with this heading, or else with this number from 1; t->width if there is none. */
size_t find_column(const table *t, const char *name);

/* Picks the columns that the request names, or else all but those of labels, dates and row numbers,
 * which get a note. Fails on the first of their cells that is not plainly a number. */
ro_status pick_columns(table *t, const char *file);

/* Lowers *count, of the last rows, which are not surveyed, to that of the samples among them. */
ro_status drop_summaries(const table *t, const row *last, size_t *count);

/* Fails if `r`, which was surveyed last, or the first or the largest row sums up the others. */
ro_status check_no_summary(const table *t, const row *r);

#endif

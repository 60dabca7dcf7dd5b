/* The columns of a text table: what each held, and which of them are the data. */
#ifndef DEMOS_IO_FORMATS_COLUMNS_H
#define DEMOS_IO_FORMATS_COLUMNS_H

#include "io/formats/layout.h"

enum { EXAMPLE_SIZE = 28 };

typedef struct {
    size_t count[CELL_KINDS], first_line[CELL_KINDS];
    char example[CELL_KINDS][EXAMPLE_SIZE]; /* the first cell of each kind */
    size_t numbers, most_line;
    double origin, sum, squares; /* the sums are of the numbers less the first */
    double least, most;
    bool fractional, wanted;
} column;

/* The rows of data so far. */
typedef struct {
    const layout *layout;
    column *columns;
    size_t rows, key_capacity;
    double *keys;                 /* the first column, while it holds whole numbers */
    size_t picked_count, *picked; /* the columns of the data, in their order */
} survey;

ro_status survey_row(survey *v, const row *r);

/* The column with this heading, or else with this number from 1; l->width if there is none. */
size_t find_column(const layout *l, const char *name);

/* Picks the columns that the request names, or else all but those of labels, dates and row numbers,
 * which get a note. Fails on the first of their cells that is not plainly a number. */
ro_status pick_columns(survey *v, const char *file);

/* Whether these last rows sum up those that were surveyed. In doubt it sets the message. */
answer are_summaries(const survey *v, size_t count, const row *const *rows);

/* Fails if a row among the others holds their sums. */
ro_status check_no_total(const survey *v);

#endif

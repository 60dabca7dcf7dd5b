/* The columns of a text table: what each held, and which of them are the data. */
#ifndef DEMOS_COLUMNS_H
#define DEMOS_COLUMNS_H

#include "common/formats/layout.h"

enum { EXAMPLE_SIZE = 28 };

typedef struct {
    size_t count[CELL_KINDS];
    size_t first_line[CELL_KINDS];
    char example[CELL_KINDS][EXAMPLE_SIZE]; /* the first cell of each kind */
    const char *name;                       /* NULL without a header */
    bool wanted;
} column;

/* Counts a row's cells into their columns. */
void tally_row(column *columns, size_t width, const row *r, size_t line);

/* Marks those of a list such as "2-5,9,mass" as wanted. */
ro_status pick_columns(column *columns, size_t width, const char *list);

/* Marks all as wanted but those of labels, dates or row numbers, which get a note. `a` is the whole
 * table. */
void pick_data_columns(column *columns, const layout *l, const array *a, const char *file);

/* Fails on the first wanted cell that is not a number, or is one that can be read in two ways. */
ro_status check_columns(const column *columns, const layout *l);

#endif

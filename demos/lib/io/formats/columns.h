/* The columns of a text table: what each held, and which of them are the data. */
#ifndef DEMOS_IO_FORMATS_COLUMNS_H
#define DEMOS_IO_FORMATS_COLUMNS_H

#include "io/formats/layout.h"

enum { EXAMPLE_SIZE = 28 };

typedef struct {
    size_t count[CELL_KINDS];
    size_t first_line[CELL_KINDS];
    char example[CELL_KINDS][EXAMPLE_SIZE]; /* the first cell of each kind */
    double sum, last;                       /* the sum is of the values above the last */
    bool uneven;                            /* its values do not count 1, 2, 3... */
    const char *name;                       /* NULL without a header */
    bool wanted;
} column;

/* Counts the cells of row `index`, from 0, into their columns. */
void tally_row(column *columns, size_t width, const row *r, size_t index, size_t line);

/* Marks those of a list such as "2-5,9,mass" as wanted. */
ro_status pick_columns(column *columns, size_t width, const char *list);

/* Marks the first that is headed as classes are. Returns whether there is one. */
bool pick_class_column(column *columns, size_t width);

/* Marks all as wanted but those of labels, dates or row numbers, which get a note. */
void pick_data_columns(column *columns, const layout *l, size_t rows, const char *file);

/* Whether the last row holds the sums or the means of the wanted columns, to three digits. */
bool ends_in_summary(const column *columns, size_t width, size_t rows);

/* Fails on the first wanted cell that is not a number, or is one that can be read in two ways. With
 * `flags`, the remedy may be one.  */
ro_status check_columns(const column *columns, const layout *l, bool flags);

#endif

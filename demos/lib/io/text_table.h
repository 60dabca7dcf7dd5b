/* A table's cells as text, for lists of files, labels and boxes. Its separator, titles and comments
 * are found as for a table of numbers. */
#ifndef DEMOS_IO_TEXT_TABLE_H
#define DEMOS_IO_TEXT_TABLE_H

#include "cli/text.h"

typedef struct {
    size_t rows, width; /* there may be no row */
    text_list headings; /* one for each column, or none */
    text_list cells;    /* rows x width */
    size_t *lines;      /* where each row starts, from 1 */
    char separator;
} text_table;

/* A header is known by its words over numbers, or by one of `headings`, such as "image|file". With
 * `ragged`, short rows get empty cells and long ones are cut. A failure names the file. Free the
 * table after a failure too. */
ro_status text_table_read(const char *path, const char *headings, bool ragged, text_table *t);
void text_table_free(text_table *t);

/* The first column under one of `headings`; t->width if there is none. */
size_t text_table_find(const text_table *t, const char *headings);

static inline const char *text_table_cell(const text_table *t, size_t row, size_t column)
{
    return t->cells.items[row * t->width + column];
}

/* Fails, with the line and the column, unless the cell is plainly a number. */
ro_status text_table_number(const text_table *t, size_t row, size_t column, double *value);

#endif

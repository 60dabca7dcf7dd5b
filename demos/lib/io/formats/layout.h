/* How a text table is laid out, as judged from its first lines. */
#ifndef DEMOS_IO_FORMATS_LAYOUT_H
#define DEMOS_IO_FORMATS_LAYOUT_H

#include "io/array.h"
#include "io/formats/row.h"

typedef struct {
    char separator;
    size_t width;      /* the cells in a row of data */
    size_t first_line; /* of the data, from 1 */
    size_t names_line; /* of the columns' names; 0 if there is none */
    bool row_names;    /* R's write.table: a quoted name starts each row, and has no heading */
} layout;

/* Looks ahead in `s`, and takes nothing. */
ro_status find_layout(source *s, const read_request *request, layout *l);

/* Whether a column with this heading names the samples, even if it holds numbers. */
bool is_label_heading(const char *name);

/* Whether it is one that names their classes. */
bool is_class_heading(const char *name);

#endif

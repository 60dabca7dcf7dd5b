/* How a text table is laid out, as judged from its first lines; and its rows of data. */
#ifndef DEMOS_IO_FORMATS_LAYOUT_H
#define DEMOS_IO_FORMATS_LAYOUT_H

#include "io/formats/row.h"

/* Under these a column names the samples or their classes, even if it holds numbers. */
#define LABEL_HEADINGS "id|index|label|class|name|date|Unnamed: 0|rownames|#"

typedef struct {
    const read_request *request;
    const char *headings; /* that mark a header */
    bool as_text, ragged; /* the cells need not be numbers; nor the rows of one length */

    int separator;
    size_t width;      /* 0 if there is no row */
    size_t first_line; /* of the data, from 1 */
    text_list names;   /* of the columns, or none; the caller frees them */
    bool named_rows;   /* the first column holds text */
} layout;

/* Sets the second group of members from the first, and takes the lines above the data. */
ro_status find_layout(source *s, layout *l);

/* Takes the next row of data, with at least the table's width. At the end, its count is 0. */
ro_status read_data_row(source *s, const layout *l, row *r);

#endif

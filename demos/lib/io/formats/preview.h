/* The first rows of a text table, split at the separator that suits them. */
#ifndef DEMOS_IO_FORMATS_PREVIEW_H
#define DEMOS_IO_FORMATS_PREVIEW_H

#include "io/formats/layout.h"

enum { PREVIEW_ROWS = 200 };

/* Start from {0}. */
typedef struct {
    size_t count;
    row rows[PREVIEW_ROWS];
    const row *typical; /* of the rows of one length that hold the most numbers, the fullest */
} preview;

/* Looks ahead in `s`, takes nothing, and sets the layout's separator. */
ro_status read_preview(source *s, layout *l, preview *p);

#endif

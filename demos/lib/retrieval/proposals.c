/* The user's table of regions: image, x, y, width, height, and whatever else, such as a score. */
#include "cli/memory.h"
#include "io/text_table.h"
#include "nn/data/names.h"
#include "retrieval/regions.h"

#include <stdlib.h>

enum { IMAGE, X, Y, WIDTH, HEIGHT, FIELDS };
static const char *const headings[FIELDS] = {"image|file|query", "x|left", "y|top", "width|w",
                                             "height|h"};

typedef struct {
    text_table table;
    size_t columns[FIELDS];
    name_finder images;
    proposal *found;
} reader;

/* Other headings, such as x1, y1, x2, y2, would be misread without a word. An image under another
 * heading stands just before x. */
static ro_status find_columns(reader *r)
{
    const text_table *t = &r->table;
    for (size_t field = IMAGE; field < FIELDS; field++) {
        r->columns[field] = t->headings.count ? text_table_find(t, headings[field]) : field;
        if (t->headings.count && field != IMAGE && r->columns[field] == t->width)
            return FAIL(RO_BAD_ARGUMENT, "no column is headed %s", headings[field]);
    }
    if (t->rows == 0)
        return FAIL(RO_BAD_ARGUMENT, "it lists no regions");
    if (t->width < FIELDS || (r->columns[IMAGE] == t->width && r->columns[X] == 0))
        return FAIL(RO_BAD_ARGUMENT,
                    "line %zu: a line is an image's name and four numbers: x, y, width, height",
                    t->lines[0]);
    if (r->columns[IMAGE] == t->width)
        r->columns[IMAGE] = r->columns[X] - 1;
    return RO_OK;
}

static ro_status read_proposal(const reader *r, size_t row, proposal *p)
{
    double v[FIELDS];
    for (size_t field = X; field < FIELDS; field++)
        TRY(text_table_number(&r->table, row, r->columns[field], &v[field]));
    *p = (proposal){.line = r->table.lines[row],
                    .box = {(float)v[X], (float)v[Y], (float)v[WIDTH], (float)v[HEIGHT]}};
    const char *name = text_table_cell(&r->table, row, r->columns[IMAGE]);
    if (name_finder_find(&r->images, name, &p->row) != RO_OK)
        return FAIL(RO_BAD_ARGUMENT, "line %zu: %s", p->line, ro_last_error());
    return RO_OK;
}

static int by_row(const void *left, const void *right)
{
    const proposal *a = left, *b = right;
    return (a->row != b->row ? a->row < b->row : a->line < b->line) ? -1 : 1;
}

static ro_status read_rows(reader *r, const dataset *d)
{
    TRY(find_columns(r));
    TRY(name_finder_create(&r->images, &d->names));
    TRY(resize_block((void **)&r->found, r->table.rows, sizeof(proposal)));
    for (size_t row = 0; row < r->table.rows; row++)
        TRY(read_proposal(r, row, &r->found[row]));
    qsort(r->found, r->table.rows, sizeof(proposal), by_row);
    return RO_OK;
}

ro_status read_proposals(const char *path, const dataset *d, size_t *count, proposal **found)
{
    reader r = {0};
    ro_status status = text_table_read(path, "image|file|name|x|left|x1|xmin", true, &r.table);
    if (status == RO_OK)
        status = blame(path, read_rows(&r, d));
    *count = r.table.rows;
    *found = r.found;
    text_table_free(&r.table);
    name_finder_free(&r.images);
    return status;
}

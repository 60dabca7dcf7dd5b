/* The user's table of regions: image, x, y, width, height, and whatever else, such as a score. */
#include "common/formats/row.h"
#include "common/memory.h"
#include "spdnet/regions.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    size_t row;
} entry;

typedef struct {
    source text;
    row cells;
    size_t images;
    entry *sorted; /* by file name */
    size_t count, capacity;
    proposal *found;
} reader;

static int by_file_name(const void *a, const void *b)
{
    return strcmp(path_name(((const entry *)a)->path), path_name(((const entry *)b)->path));
}

static int by_row(const void *left, const void *right)
{
    const proposal *a = left, *b = right;
    return (a->row != b->row ? a->row < b->row : a->line < b->line) ? -1 : 1;
}

static bool path_ends_in(const char *path, const char *name)
{
    const size_t whole = strlen(path), end = strlen(name);
    return end <= whole && strcmp(path + whole - end, name) == 0 &&
           (end == whole || path[whole - end - 1] == '/');
}

static ro_status find_image(const reader *r, const char *name, size_t *row)
{
    const entry key = {name, 0};
    const entry *e = bsearch(&key, r->sorted, r->images, sizeof key, by_file_name);
    while (e && e > r->sorted && by_file_name(e - 1, &key) == 0)
        e--;
    size_t hits = 0;
    for (; e && e < r->sorted + r->images && by_file_name(e, &key) == 0; e++)
        if (path_ends_in(e->path, name)) {
            *row = e->row;
            hits++;
        }
    if (hits > 1)
        return FAIL(RO_BAD_ARGUMENT, "%zu images are called '%s'; add its folder", hits, name);
    return hits ? RO_OK : FAIL(RO_BAD_ARGUMENT, "'%s' is not among the images", name);
}

static bool is_proposal(const row *cells)
{
    for (size_t i = 1; i < 5 && i < cells->filled; i++)
        if (!is_number(cells->cells[i].kind) || cells->cells[i].kind == CELL_GROUPED)
            return false;
    return cells->filled >= 5;
}

/* Other columns, such as x1, y1, x2, y2, would be misread without a word. */
static ro_status check_heading(const row *cells)
{
    const char *const names[][2] = {{"x", "left"}, {"y", "top"}, {"width", "w"}, {"height", "h"}};
    for (size_t i = 0; i < 4; i++)
        if (strcasecmp(row_text(cells, i + 1), names[i][0]) != 0 &&
            strcasecmp(row_text(cells, i + 1), names[i][1]) != 0)
            return FAIL(RO_BAD_ARGUMENT, "the column '%s' should be %s", row_text(cells, i + 1),
                        names[i][0]);
    return RO_OK;
}

static ro_status read_line(reader *r, span line)
{
    const row *cells = &r->cells;
    bool blank = false;
    for (const char *separator = ",;\t "; *separator && !blank; separator++) {
        TRY(row_split(&r->cells, line, *separator, false));
        blank = cells->filled == 0;
        if (r->count == 0 && cells->filled >= 5 && cells->numbers == 0)
            return check_heading(cells);
        if (is_proposal(cells))
            break;
    }
    if (blank)
        return RO_OK;
    if (!is_proposal(cells))
        return FAIL(RO_BAD_ARGUMENT,
                    "a line is an image's name and four numbers: x, y, width, height");
    if (r->count == r->capacity)
        TRY(resize_block((void **)&r->found, r->capacity = 2 * r->count + 64, sizeof(proposal)));
    const cell *c = cells->cells;
    proposal *p = &r->found[r->count++];
    *p = (proposal){
        .line = r->text.line,
        .box = {(float)c[1].value, (float)c[2].value, (float)c[3].value, (float)c[4].value}};
    return find_image(r, row_text(cells, 0), &p->row);
}

static ro_status read_lines(reader *r, const dataset *d)
{
    TRY(resize_block((void **)&r->sorted, r->images, sizeof(entry)));
    for (size_t i = 0; i < r->images; i++)
        r->sorted[i] = (entry){sample_name(d, i), d->samples[i].row};
    qsort(r->sorted, r->images, sizeof(entry), by_file_name);
    for (span line;;) {
        TRY(source_line(&r->text, &line));
        if (!line.data)
            break;
        if (span_starts_with(line, "\xEF\xBB\xBF"))
            line = (span){line.data + 3, line.size - 3};
        if (!is_comment(line) && read_line(r, line) != RO_OK)
            return FAIL(RO_BAD_ARGUMENT, "line %zu: %s", r->text.line, ro_last_error());
    }
    if (r->count == 0)
        return FAIL(RO_BAD_ARGUMENT, "it lists no regions");
    qsort(r->found, r->count, sizeof(proposal), by_row);
    return RO_OK;
}

ro_status read_proposals(const char *path, const dataset *d, size_t *count, proposal **found)
{
    reader r = {.images = d->count};
    TRY(source_open(&r.text, path));
    const ro_status status = read_lines(&r, d);
    source_close(&r.text);
    row_free(&r.cells);
    free(r.sorted);
    *count = r.count;
    *found = r.found;
    return blame(path, status);
}

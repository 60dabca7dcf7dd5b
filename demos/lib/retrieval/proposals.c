/* The user's table of regions: image, x, y, width, height, and whatever else, such as a score. */
#include "cli/memory.h"
#include "io/formats/row.h"
#include "retrieval/regions.h"

#include <stdlib.h>
#include <string.h>

enum { IMAGE, X, Y, WIDTH, HEIGHT, FIELDS };
static const char *const headings[FIELDS][2] = {
    {"image", "file"}, {"x", "left"}, {"y", "top"}, {"width", "w"}, {"height", "h"}};

typedef struct {
    const char *path;
    size_t row;
} entry;

typedef struct {
    source text;
    row cells;
    size_t columns[FIELDS];
    char doubt[RO_TEXT_SIZE]; /* the fault of a line near the top, unless a header follows it */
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

/* The fields after the image that are numbers, up to the first that is not. */
static size_t count_numbers(const reader *r)
{
    size_t field = X;
    for (; field < FIELDS && r->columns[field] < r->cells.count; field++) {
        const cell_kind kind = r->cells.cells[r->columns[field]].kind;
        if (!is_number(kind) || kind == CELL_GROUPED)
            break;
    }
    return field - X;
}

/* Splits at the first separator that gives a proposal; failing that, one cell for each field. */
static ro_status split(reader *r, span line)
{
    char fallback = '\0';
    for (const char *separator = ",;\t "; *separator; separator++) {
        TRY(row_split(&r->cells, line, *separator, false));
        if (r->cells.filled == 0 || count_numbers(r) == FIELDS - X)
            return RO_OK;
        if (!fallback && r->cells.count >= FIELDS)
            fallback = *separator;
    }
    return fallback ? row_split(&r->cells, line, fallback, false) : RO_OK;
}

static size_t find_heading(const row *cells, size_t field)
{
    size_t j = 0;
    while (j < cells->count && strcasecmp(row_text(cells, j), headings[field][0]) != 0 &&
           strcasecmp(row_text(cells, j), headings[field][1]) != 0)
        j++;
    return j;
}

/* Other columns, such as x1, y1, x2, y2, would be misread without a word. An image under another
 * heading stands just before x. */
static ro_status read_header(reader *r)
{
    size_t columns[FIELDS];
    for (size_t field = IMAGE; field < FIELDS; field++) {
        columns[field] = find_heading(&r->cells, field);
        if (field != IMAGE && columns[field] == r->cells.count)
            return FAIL(RO_BAD_ARGUMENT, "no column is headed %s or %s", headings[field][0],
                        headings[field][1]);
    }
    if (columns[IMAGE] == r->cells.count && columns[X] == 0)
        return FAIL(RO_BAD_ARGUMENT, "no column is headed image or file");
    if (columns[IMAGE] == r->cells.count)
        columns[IMAGE] = columns[X] - 1;
    memcpy(r->columns, columns, sizeof columns);
    *r->doubt = '\0';
    return RO_OK;
}

static ro_status explain(const reader *r)
{
    const size_t field = X + count_numbers(r);
    if (field == FIELDS || r->cells.count < FIELDS || r->columns[field] >= r->cells.count)
        return FAIL(RO_BAD_ARGUMENT,
                    "a line is an image's name and four numbers: x, y, width, height");
    return FAIL(RO_BAD_ARGUMENT, "%s is '%.40s', which is not a plain number", headings[field][0],
                row_text(&r->cells, r->columns[field]));
}

static ro_status add_proposal(reader *r)
{
    if (r->count == r->capacity)
        TRY(resize_block((void **)&r->found, r->capacity = 2 * r->count + 64, sizeof(proposal)));
    const cell *c = r->cells.cells;
    const size_t *at = r->columns;
    proposal *p = &r->found[r->count++];
    *p = (proposal){.line = r->text.line,
                    .box = {(float)c[at[X]].value, (float)c[at[Y]].value, (float)c[at[WIDTH]].value,
                            (float)c[at[HEIGHT]].value}};
    return find_image(r, row_text(&r->cells, at[IMAGE]), &p->row);
}

static ro_status read_line(reader *r, span line)
{
    TRY(split(r, line));
    if (r->cells.filled == 0)
        return RO_OK;
    if (count_numbers(r) == FIELDS - X && r->columns[IMAGE] < r->cells.count)
        return add_proposal(r);
    const bool header = r->count == 0 && r->cells.filled >= FIELDS && r->cells.numbers == 0;
    return header ? read_header(r) : explain(r);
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
        const ro_status status = is_comment(line) ? RO_OK : read_line(r, line);
        if (status != RO_OK && !*r->doubt)
            snprintf(r->doubt, sizeof r->doubt, "line %zu: %s", r->text.line, ro_last_error());
        if (status == RO_NO_MEMORY)
            return status;
        if (*r->doubt && r->count > 0)
            break;
    }
    if (*r->doubt)
        return FAIL(RO_BAD_ARGUMENT, "%s", r->doubt);
    if (r->count == 0)
        return FAIL(RO_BAD_ARGUMENT, "it lists no regions");
    qsort(r->found, r->count, sizeof(proposal), by_row);
    return RO_OK;
}

ro_status read_proposals(const char *path, const dataset *d, size_t *count, proposal **found)
{
    reader r = {.columns = {IMAGE, X, Y, WIDTH, HEIGHT}, .images = d->count};
    TRY(source_open(&r.text, path));
    const ro_status status = read_lines(&r, d);
    source_close(&r.text);
    row_free(&r.cells);
    free(r.sorted);
    *count = r.count;
    *found = r.found;
    return blame(path, status);
}

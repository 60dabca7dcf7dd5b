/* Text tables: CSV, TSV and blank-separated, as people save them.
 *
 * Which columns are data, and whether a cell is at fault, depends on every row. So the reader of a
 * shard surveys them all, converting and keeping none, and then goes back for its own. */
#include "cli/memory.h"
#include "cli/text.h"
#include "io/formats/columns.h"
#include "io/formats/formats.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS_A_MARK = 1024 };

typedef struct {
    size_t position, line;
} mark;

typedef struct {
    layout layout;
    column *columns;
    row names, row;
    size_t rows, row_line; /* the rows taken so far, and where the last starts */
    mark *marks;           /* where the source stood before every ROWS_A_MARK-th row */
    size_t capacity;       /* of the array, in rows */
    size_t headings, comments;
    size_t summary_line; /* the last row's, if its label is "Total" or the like; else 0 */
} table;

/* Splits a line, and the lines after it while a quote is open. */
static ro_status split_row(source *s, span line, char separator, row *r)
{
    const size_t first = s->line;
    ro_status status = row_split(r, line, separator, false);
    while (status == RO_OK && r->quote_open) {
        TRY(source_line(s, &line));
        status = line.data ? row_split(r, line, separator, true)
                           : FAIL(RO_IO_ERROR, "a quote is never closed; is the file cut off?");
    }
    return status == RO_OK ? RO_OK : FAIL(status, "line %zu: %s", first, ro_last_error());
}

static ro_status read_headings(source *s, table *t)
{
    const layout *l = &t->layout;
    span line = {"", 0};
    while (line.data && s->line + 1 < l->first_line) {
        TRY(source_line(s, &line));
        t->headings += line.size > 0;
        if (line.data && s->line == l->names_line)
            TRY(row_split(&t->names, line, l->separator, false));
    }
    for (size_t j = 0; l->names_line && j < l->width; j++) {
        const size_t position = j - l->row_names;
        t->columns[j].name = position < t->names.count ? row_text(&t->names, position) : "";
    }
    return RO_OK;
}

static bool has_summary_label(const row *r)
{
    for (size_t j = 0; r->texts && j < r->count; j++)
        for (const char *const *word =
                 (const char *const[]){"total", "sum", "mean", "average", NULL};
             r->cells[j].kind == CELL_TEXT && *word; word++)
            if (text_contains(row_text(r, j), *word))
                return true;
    return false;
}

static ro_status check_width(const row *r, size_t width, size_t line)
{
    if (r->count >= width && r->filled <= width)
        return RO_OK;
    const size_t count = r->count < width ? r->count : r->filled;
    return FAIL(RO_IO_ERROR, "line %zu has %zu value%s where other rows have %zu: %s", line, count,
                count == 1 ? "" : "s", width,
                count < width ? "the row is ragged, or the file is cut off" : "the row is ragged");
}

/* Takes the next row of data into t->row, unless the file ends first. */
static ro_status next_row(source *s, table *t, bool *found)
{
    for (*found = false; !*found;) {
        span line;
        TRY(source_line(s, &line));
        if (!line.data)
            return RO_OK;
        if (is_comment(line)) {
            t->comments++;
            continue;
        }
        t->row_line = s->line;
        TRY(split_row(s, line, t->layout.separator, &t->row));
        *found = t->row.filled > 0;
    }
    t->rows++;
    return check_width(&t->row, t->layout.width, t->row_line);
}

static ro_status add_mark(const source *s, table *t)
{
    const size_t index = t->rows / ROWS_A_MARK;
    void *marks = t->marks;
    TRY(resize_block(&marks, index + 1, sizeof *t->marks));
    t->marks = marks;
    t->marks[index] = (mark){s->position, s->line};
    return RO_OK;
}

/* Goes back to the last mark that is not after row `index`. */
static ro_status go_back(source *s, table *t, size_t index)
{
    const mark m = t->marks[index / ROWS_A_MARK];
    t->rows = index - index % ROWS_A_MARK;
    return source_return(s, m.position, m.line);
}

static ro_status keep_row(table *t, array *a)
{
    const size_t width = t->layout.width;
    if (t->rows > t->capacity) {
        t->capacity += t->capacity / 4 + 4;
        TRY(resize_numbers(&a->values, size_product(t->capacity, width)));
    }
    for (size_t j = 0; j < width; j++)
        a->values[(t->rows - 1) * width + j] = t->row.cells[j].value;
    return RO_OK;
}

/* Tallies every row, and keeps all its cells in `whole` unless that is NULL. */
static ro_status survey(source *s, table *t, array *whole)
{
    for (;;) {
        if (t->rows % ROWS_A_MARK == 0)
            TRY(add_mark(s, t));
        bool found;
        TRY(next_row(s, t, &found));
        if (!found)
            return t->rows ? RO_OK : FAIL(RO_IO_ERROR, "no row of numbers is found");
        tally_row(t->columns, t->layout.width, &t->row, t->rows - 1, t->row_line);
        t->summary_line = has_summary_label(&t->row) ? t->row_line : 0;
        if (whole)
            TRY(keep_row(t, whole));
    }
}

static void note_other_lines(const table *t, const char *file)
{
    if (t->layout.first_line == 2 && t->headings)
        note("%s: line 1 is a header", file);
    else if (t->headings)
        note("%s: lines 1 to %zu are a header", file, t->layout.first_line - 1);
    if (t->comments)
        note("%s: passed over %zu comment line%s among the data", file, t->comments,
             t->comments == 1 ? "" : "s");
}

/* The shape of the data: the wanted columns, without a last row that sums up the others. */
static ro_status find_shape(source *s, table *t, array *a)
{
    a->rank = 2;
    a->shape[0] = t->rows;
    for (size_t j = 0; j < t->layout.width; j++)
        a->shape[1] += t->columns[j].wanted;
    if (a->shape[1] == 0)
        return FAIL(RO_IO_ERROR, "no column holds numbers");
    if (t->summary_line && t->row.kinds_only) { /* the sums need every value after all */
        t->row.kinds_only = false;
        TRY(go_back(s, t, 0));
        TRY(survey(s, t, NULL));
    }
    if (t->summary_line && ends_in_summary(t->columns, t->layout.width, t->rows)) {
        note("%s: left out line %zu, which sums up the others", s->name, t->summary_line);
        a->shape[0]--;
    }
    return RO_OK;
}

static ro_status drop_unwanted(const table *t, array *a)
{
    const size_t width = t->layout.width;
    double *next = a->values;
    for (size_t i = 0; a->shape[1] < width && i < a->shape[0]; i++)
        for (size_t j = 0; j < width; j++)
            if (t->columns[j].wanted)
                *next++ = a->values[i * width + j];
    return array_allocate(a); /* gives back the spare room */
}

static ro_status read_shard(source *s, table *t, array *a)
{
    TRY(array_allocate(a));
    TRY(go_back(s, t, a->first));
    for (double *next = a->values; t->rows < a->first + a->shape[0];) {
        const bool ours = t->rows >= a->first;
        t->row.kinds_only = !ours;
        bool found;
        TRY(next_row(s, t, &found));
        if (!found)
            return FAIL(RO_IO_ERROR, "the file changed while it was read");
        for (size_t j = 0; ours && j < t->layout.width; j++)
            if (t->columns[j].wanted)
                *next++ = t->row.cells[j].value;
    }
    return RO_OK;
}

static ro_status fill(source *s, const read_request *request, table *t, array *a)
{
    const bool sharded = request->shards > 1;
    TRY(read_headings(s, t));
    if (request->columns)
        TRY(pick_columns(t->columns, t->layout.width, request->columns));
    t->row.kinds_only = sharded;
    TRY(survey(s, t, sharded ? NULL : a));
    note_other_lines(t, s->name);
    if (!request->columns && !(request->labels && pick_class_column(t->columns, t->layout.width)))
        pick_data_columns(t->columns, &t->layout, t->rows, s->name);
    TRY(check_columns(t->columns, &t->layout, !request->labels));
    TRY(find_shape(s, t, a));
    array_choose_shard(a, request);
    return sharded ? read_shard(s, t, a) : drop_unwanted(t, a);
}

static ro_status check_start(source *s)
{
    span start;
    TRY(source_peek(s, 3, &start));
    if (memchr(start.data, '\0', start.size) || span_starts_with(start, "\x1F\x8B"))
        return FAIL(RO_IO_ERROR, "this is binary data of no known format, or UTF-16 text, which "
                                 "needs saving as UTF-8");
    return source_read(s, NULL, span_starts_with(start, "\xEF\xBB\xBF") ? 3 : 0);
}

ro_status read_table(source *s, const read_request *request, array *a)
{
    table t = {0};
    TRY(check_start(s));
    TRY(find_layout(s, request, &t.layout));
    if (!(t.columns = calloc(t.layout.width, sizeof *t.columns)))
        return FAIL_MEMORY();
    const ro_status status = fill(s, request, &t, a);
    free(t.columns);
    free(t.marks);
    row_free(&t.names);
    row_free(&t.row);
    return status;
}

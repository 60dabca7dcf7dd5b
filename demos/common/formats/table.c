/* Text tables: CSV, TSV and blank-separated, as people save them. */
#include "common/formats/columns.h"
#include "common/formats/formats.h"
#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    layout layout;
    column *columns;
    row names, row;
    size_t capacity; /* of the array, in rows */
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
            if (strcasestr(row_text(r, j), *word))
                return true;
    return false;
}

static ro_status add_row(table *t, size_t line, array *a)
{
    const row *r = &t->row;
    const size_t width = t->layout.width;
    if (r->count < width || r->filled > width) {
        const size_t count = r->count < width ? r->count : r->filled;
        return FAIL(RO_IO_ERROR, "line %zu has %zu value%s where other rows have %zu: %s", line,
                    count, count == 1 ? "" : "s", width,
                    count < width ? "the row is ragged, or the file is cut off"
                                  : "the row is ragged");
    }
    if (a->shape[0] == t->capacity) {
        t->capacity += t->capacity / 4 + 4;
        TRY(resize_numbers(&a->values, size_product(t->capacity, width)));
    }
    double *values = a->values + a->shape[0]++ * width;
    for (size_t j = 0; j < width; j++)
        values[j] = r->cells[j].value;
    tally_row(t->columns, width, r, line);
    t->summary_line = has_summary_label(r) ? line : 0;
    return RO_OK;
}

static ro_status read_rows(source *s, table *t, array *a)
{
    for (;;) {
        span line;
        TRY(source_line(s, &line));
        if (!line.data)
            return a->shape[0] ? RO_OK : FAIL(RO_IO_ERROR, "no row of numbers is found");
        if (is_comment(line)) {
            t->comments++;
            continue;
        }
        const size_t number = s->line;
        TRY(split_row(s, line, t->layout.separator, &t->row));
        if (t->row.filled)
            TRY(add_row(t, number, a));
    }
}

static ro_status keep_wanted(const table *t, array *a)
{
    const size_t width = t->layout.width;
    for (size_t j = 0; j < width; j++)
        a->shape[1] += t->columns[j].wanted;
    if (a->shape[1] == 0)
        return FAIL(RO_IO_ERROR, "no column holds numbers");
    double *next = a->values;
    for (size_t i = 0; a->shape[1] < width && i < a->shape[0]; i++)
        for (size_t j = 0; j < width; j++)
            if (t->columns[j].wanted)
                *next++ = a->values[i * width + j];
    return RO_OK;
}

/* Whether the last row holds the sums or the means of those above, to three digits. */
static bool ends_in_summary(const array *a)
{
    const size_t rows = a->shape[0] - 1, width = a->shape[1];
    for (size_t j = 0; j < width; j++) {
        double sum = 0;
        for (size_t i = 0; i < rows; i++)
            sum += a->values[i * width + j];
        const double last = a->values[rows * width + j];
        if (fmin(fabs(last - sum), fabs(last * (double)rows - sum)) > 5e-3 * fabs(sum))
            return false;
    }
    return rows >= 2;
}

static ro_status fill(source *s, const read_request *request, table *t, array *a)
{
    TRY(read_headings(s, t));
    if (request->columns)
        TRY(pick_columns(t->columns, t->layout.width, request->columns));
    TRY(read_rows(s, t, a));
    if (t->layout.first_line == 2 && t->headings)
        note("%s: line 1 is a header", s->name);
    else if (t->headings)
        note("%s: lines 1 to %zu are a header", s->name, t->layout.first_line - 1);
    if (t->comments)
        note("%s: passed over %zu comment line%s among the data", s->name, t->comments,
             t->comments == 1 ? "" : "s");
    if (!request->columns)
        pick_data_columns(t->columns, &t->layout, a, s->name);
    TRY(check_columns(t->columns, &t->layout));
    TRY(keep_wanted(t, a));
    if (t->summary_line && ends_in_summary(a)) {
        note("%s: left out line %zu, which sums up the others", s->name, t->summary_line);
        a->shape[0]--;
    }
    return RO_OK;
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
    a->rank = 2;
    const ro_status status = fill(s, request, &t, a);
    free(t.columns);
    row_free(&t.names);
    row_free(&t.row);
    return status;
}

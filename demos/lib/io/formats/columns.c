#include "io/formats/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { TITLE_SIZE = 80, MOST_NOTES = 8 };

void tally_row(column *columns, size_t width, const row *r, size_t index, size_t line)
{
    columns[0].uneven |= r->cells[0].value != (double)(index + 1);
    for (size_t j = 0; j < width; j++) {
        const cell_kind kind = r->cells[j].kind;
        columns[j].sum = index ? columns[j].sum + columns[j].last : 0;
        columns[j].last = r->cells[j].value;
        if (columns[j].count[kind]++ == 0) {
            columns[j].first_line[kind] = line;
            snprintf(columns[j].example[kind], EXAMPLE_SIZE, "%s", row_text(r, j));
        }
    }
}

/* "column 3 (mass)" */
static const char *title(const column *columns, size_t j, char text[TITLE_SIZE])
{
    const char *name = columns[j].name;
    if (name && *name)
        snprintf(text, TITLE_SIZE, "column %zu (%.40s)", j + 1, name);
    else
        snprintf(text, TITLE_SIZE, "column %zu", j + 1);
    return text;
}

/* "3", "3-5", "3-" or a name. Returns whether it is one. */
static bool parse_range(const column *columns, size_t width, const char *item, size_t length,
                        size_t range[2])
{
    char *end;
    range[0] = range[1] = strtoul(item, &end, 10);
    if (end > item && *end == '-')
        range[1] = ++end == item + length ? width : strtoul(end, &end, 10);
    if (end == item + length && range[0] >= 1 && range[0] <= range[1] && range[1] <= width)
        return true;
    for (size_t j = 0; j < width; j++) {
        const char *name = columns[j].name;
        range[0] = range[1] = j + 1;
        if (name && strlen(name) == length && strncasecmp(name, item, length) == 0)
            return true;
    }
    return false;
}

ro_status pick_columns(column *columns, size_t width, const char *list)
{
    for (const char *item = list; *item; item += strspn(item, ", ")) {
        const size_t length = strcspn(item, ",");
        size_t range[2];
        if (!parse_range(columns, width, item, length, range))
            return FAIL(RO_BAD_OPTION,
                        "--columns: '%.*s' is neither a column's name nor within 1-%zu",
                        (int)length, item, width);
        for (size_t j = range[0]; j <= range[1]; j++)
            columns[j - 1].wanted = true;
        item += length;
    }
    return RO_OK;
}

bool pick_class_column(column *columns, size_t width)
{
    for (size_t j = 0; j < width; j++)
        if (columns[j].name && is_class_heading(columns[j].name))
            return columns[j].wanted = true;
    return false;
}

/* Whether the first column is the index that pandas and R write without a heading. */
static bool starts_with_index(const column *columns, const layout *l, size_t rows)
{
    if (l->row_names || !columns[0].name || l->width < 2)
        return l->row_names;
    if (!*columns[0].name)
        return *columns[1].name && *columns[l->width - 1].name;
    return !*columns[l->width - 1].name && rows >= 2 && /* a header that is one name short */
           !columns[0].uneven && columns[0].count[CELL_WHOLE] == rows;
}

/* Why a column is not data; NULL if it is. */
static const char *reason_to_leave_out(const column *c, size_t rows)
{
    const size_t absent = c->count[CELL_EMPTY] + c->count[CELL_MISSING];
    if (c->count[CELL_EMPTY] == rows)
        return "is empty";
    if (2 * c->count[CELL_TEXT] > rows - absent)
        return "holds labels or dates";
    if (c->name && is_label_heading(c->name) && c->count[CELL_WHOLE] == rows)
        return "labels the rows";
    return NULL;
}

void pick_data_columns(column *columns, const layout *l, size_t rows, const char *file)
{
    size_t left_out = 0;
    for (size_t j = 0; j < l->width; j++) {
        const char *reason = j == 0 && starts_with_index(columns, l, rows)
                                 ? "is an unnamed index"
                                 : reason_to_leave_out(&columns[j], rows);
        char text[TITLE_SIZE];
        columns[j].wanted = !reason;
        if (reason && ++left_out <= MOST_NOTES)
            note("%s: left out %s, which %s", file, title(columns, j, text), reason);
    }
    if (left_out > MOST_NOTES)
        note("%s: left out %zu more such columns", file, left_out - MOST_NOTES);
}

bool ends_in_summary(const column *columns, size_t width, size_t rows)
{
    for (const column *c = columns; c < columns + width; c++) {
        const double as_mean = c->last * (double)(rows - 1);
        if (c->wanted && fmin(fabs(c->last - c->sum), fabs(as_mean - c->sum)) > 5e-3 * fabs(c->sum))
            return false;
    }
    return rows > 2;
}

typedef struct {
    size_t line, column; /* line 0: there is none */
    cell_kind kind;
} place;

/* The first wanted cell of the kinds from `least` to `most`. */
static place first_cell(const column *columns, size_t width, cell_kind least, cell_kind most)
{
    place first = {0};
    for (size_t j = 0; j < width; j++)
        for (cell_kind kind = least; columns[j].wanted && kind <= most; kind++) {
            const size_t line = columns[j].first_line[kind];
            if (line && (!first.line || line < first.line))
                first = (place){line, j, kind};
        }
    return first;
}

static ro_status refuse(const column *columns, place p, const char *cause, const char *remedy)
{
    char text[TITLE_SIZE];
    return FAIL(RO_IO_ERROR, "line %zu, %s: '%s' %s%s", p.line, title(columns, p.column, text),
                columns[p.column].example[p.kind], cause, remedy);
}

ro_status check_columns(const column *columns, const layout *l, bool flags)
{
    const place bad = first_cell(columns, l->width, CELL_EMPTY, CELL_TEXT);
    if (bad.line && bad.kind <= CELL_MISSING)
        return refuse(columns, bad, "is a missing value",
                      flags ? "; fill it in, remove the row, or pick other columns with --columns"
                            : "");
    if (bad.line && bad.kind == CELL_GARBLED)
        return refuse(columns, bad, "is not a plain, finite number",
                      "; write it without thousands separators, brackets or units");
    if (bad.line)
        return refuse(columns, bad, "is not a number",
                      flags && bad.line == l->first_line
                          ? "; if the line is a header, say so with --header"
                          : "");
    const place comma = first_cell(columns, l->width, CELL_COMMA, CELL_GROUPED);
    if (comma.line && first_cell(columns, l->width, CELL_POINT, CELL_POINT).line)
        return refuse(columns, comma, "has a comma, while other numbers have a point",
                      "; use one decimal mark, and no thousands separators");
    if (comma.line && l->separator != ';' &&
        !first_cell(columns, l->width, CELL_COMMA, CELL_COMMA).line)
        return refuse(columns, comma, "may have a decimal comma or a thousands separator",
                      "; save it with a decimal point, and no thousands separators");
    return RO_OK;
}

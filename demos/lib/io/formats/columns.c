#include "io/formats/columns.h"

#include "cli/memory.h"
#include "io/formats/formats.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Under FEW_ROWS, whole numbers may count or rise by accident. Measurements that are all different,
 * where MANY_TIES pairs would be equal by chance, are none. */
enum { TITLE_SIZE = 80, MOST_NOTES = 8, FEW_ROWS = 5, MANY_TIES = 7 };

ro_status survey_row(survey *v, const row *r)
{
    for (size_t j = 0; j < v->layout->width; j++) {
        column *c = &v->columns[j];
        const cell_kind kind = r->cells[j].kind;
        const double x = r->cells[j].value;
        if (c->count[kind]++ == 0) {
            c->first_line[kind] = r->line;
            snprintf(c->example[kind], EXAMPLE_SIZE, "%s", row_text(r, j));
        }
        if (!is_number(kind))
            continue;
        if (c->numbers++ == 0)
            c->origin = c->least = c->most = x;
        c->sum += x - c->origin;
        c->squares += (x - c->origin) * (x - c->origin);
        c->least = x < c->least ? x : c->least;
        c->most_line = x >= c->most ? r->line : c->most_line;
        c->most = x > c->most ? x : c->most;
        c->fractional = c->fractional || (r->cells[j].last_digit < 0 && x != floor(x));
    }
    if (++v->rows == v->columns->numbers && !v->columns->fractional) {
        TRY(reserve_block((void **)&v->keys, &v->key_capacity, v->rows, sizeof *v->keys));
        v->keys[v->rows - 1] = r->cells[0].value;
    }
    return RO_OK;
}

static const char *heading(const layout *l, size_t j)
{
    return l->names.count ? l->names.items[j] : "";
}

/* "column 3 (mass)" */
static const char *title(const layout *l, size_t j, char text[TITLE_SIZE])
{
    snprintf(text, TITLE_SIZE, *heading(l, j) ? "column %zu (%.40s)" : "column %zu", j + 1,
             heading(l, j));
    return text;
}

size_t find_column(const layout *l, const char *name)
{
    size_t found = l->width;
    for (size_t j = l->names.count; j-- > 0;)
        if ((found == l->width ? strcasecmp : strcmp)(heading(l, j), name) == 0)
            found = j;
    char *end;
    const size_t number = strtoul(name, &end, 10);
    return found < l->width || *end ? found : size_min(number - 1, l->width);
}

/* "2-5,9,mass,12-" */
static ro_status want_list(survey *v, const char *list)
{
    const size_t width = v->layout->width;
    for (size_t length; *(list += strspn(list, ", ")); list += length) {
        char item[RO_TEXT_SIZE], *end;
        length = strcspn(list, ",");
        snprintf(item, sizeof item, "%.*s", (int)length, list);
        size_t from = strtoul(item, &end, 10), to = from;
        if (end > item && *end == '-')
            to = *++end ? strtoul(end, &end, 10) : width;
        if (*end || from < 1 || from > to || to > width)
            from = to = find_column(v->layout, item) + 1;
        if (to > width)
            return FAIL(RO_BAD_OPTION,
                        "--columns: '%s' is neither a column's name nor within 1-%zu", item, width);
        while (from <= to)
            v->columns[from++ - 1].wanted = true;
    }
    return RO_OK;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A listed heading, or one that ends in the word id: "subject_id", "PassengerId". */
static bool is_label_heading(const char *name)
{
    const char *end = name + strlen(name);
    return text_is_among(name, LABEL_HEADINGS) ||
           (end > name + 2 && strcasecmp(end - 2, "id") == 0 &&
            (!isalpha((unsigned char)end[-3]) ||
             (end[-2] == 'I' && islower((unsigned char)end[-3]))));
}

/* The first column is an index if it alone has no heading, or counts the rows. It may be one if its
 * whole numbers are all different, and rise, or take even steps, or share their first digits, or
 * crowd too closely for chance.
 */
static answer is_index(survey *v)
{
    const layout *l = v->layout;
    const char *name = heading(l, 0);
    if (l->request->index != UNSAID || l->width < 2)
        return l->request->index == YES ? YES : NO;
    if (*name ? text_is_among(name, "Unnamed: 0|rownames")
              : *heading(l, 1) && *heading(l, l->width - 1))
        return YES;
    if (v->columns->numbers < v->rows || v->columns->fractional || v->rows < 2 ||
        is_label_heading(name))
        return NO;
    double *keys = v->keys;
    bool rising = true, even = true;
    for (size_t i = 1; i < v->rows; i++) {
        rising &= keys[i] > keys[i - 1];
        even &= keys[i] - keys[i - 1] == keys[1] - keys[0];
    }
    const bool counts = even && keys[1] == keys[0] + 1 && (keys[0] == 0 || keys[0] == 1);
    if (l->request->whole_squares) /* where symmetry will show a mistake */
        return counts && v->rows != l->width && fmod(sqrt((double)l->width), 1) != 0 ? YES : NO;
    if (counts || v->rows < FEW_ROWS)
        return counts && (*name || v->rows >= FEW_ROWS) ? YES : NO;
    qsort(keys, v->rows, sizeof *keys, by_value);
    for (size_t i = 1; i < v->rows; i++)
        if (keys[i] == keys[i - 1])
            return NO;
    const double pairs = (double)v->rows * (double)(v->rows - 1) / 2,
                 range = keys[v->rows - 1] - keys[0];
    const bool serial = keys[0] >= 1000 && range < keys[0] / 10;
    return rising || even || serial || pairs > MANY_TIES * range ? UNSAID : NO;
}

/* Why a column is not data; NULL if it is. */
static const char *reason_to_leave_out(const survey *v, size_t j)
{
    const column *c = &v->columns[j];
    const size_t present = v->rows - c->count[CELL_EMPTY] - c->count[CELL_MISSING];
    const read_request *request = v->layout->request;
    if (c->count[CELL_EMPTY] == v->rows || (!present && request->drop_incomplete))
        return "is empty";
    if (2 * c->count[CELL_TEXT] > present || (c->count[CELL_TEXT] && !c->numbers))
        return "holds labels or dates";
    if (c->numbers && !c->fractional && is_label_heading(heading(v->layout, j)) &&
        (j || request->index != NO))
        return "labels the rows";
    return NULL;
}

static ro_status want_data(survey *v, const char *file)
{
    const layout *l = v->layout;
    const size_t labels =
        l->request->label_column ? find_column(l, l->request->label_column) : l->width;
    const answer index = labels == 0 ? NO : is_index(v);
    char text[TITLE_SIZE];
    if (index == UNSAID)
        return FAIL(RO_IO_ERROR,
                    "line %zu, %s: these whole numbers, all different, may identify the rows or be "
                    "a variable: say --index yes to leave them out, or --index no",
                    l->first_line, title(l, 0, text));
    size_t left_out = 0;
    for (size_t j = 0; j < l->width; j++) {
        const char *reason = j == labels              ? "holds the labels"
                             : j == 0 && index == YES ? "is an index"
                                                      : reason_to_leave_out(v, j);
        v->columns[j].wanted = !reason;
        if (reason && ++left_out <= MOST_NOTES)
            note("%s: left out %s, which %s", file, title(l, j, text), reason);
    }
    if (left_out > MOST_NOTES)
        note("%s: left out %zu more such columns", file, left_out - MOST_NOTES);
    return RO_OK;
}

typedef struct {
    size_t line, column; /* line 0: there is none */
    cell_kind kind;
} place;

/* The first picked cell of the kinds from `least` to `most`. */
static place first_cell(const survey *v, cell_kind least, cell_kind most)
{
    place first = {0};
    for (size_t k = 0; k < v->picked_count; k++)
        for (cell_kind kind = least; kind <= most; kind++) {
            const size_t line = v->columns[v->picked[k]].first_line[kind];
            if (line && (!first.line || line < first.line))
                first = (place){line, v->picked[k], kind};
        }
    return first;
}

static ro_status refuse(const survey *v, place p, const char *cause)
{
    char text[TITLE_SIZE];
    return FAIL(RO_IO_ERROR, "line %zu, %s: '%s' %s", p.line, title(v->layout, p.column, text),
                v->columns[p.column].example[p.kind], cause);
}

/* 1.234 and 1,234 take their meaning from the other numbers, or else from the separator. */
static ro_status check_marks(const survey *v)
{
    const int separator = v->layout->separator;
    const place point = first_cell(v, CELL_POINT, CELL_POINT_GROUP),
                comma = first_cell(v, CELL_COMMA, CELL_COMMA_GROUP);
    if (comma.line && point.line)
        return refuse(v, comma,
                      "has a comma, while other numbers have a point: name the decimal mark with "
                      "--decimal point or --decimal comma");
    const bool among_whole =
        separator != ',' && separator != BLANKS && v->columns[point.column].count[CELL_PLAIN];
    if (first_cell(v, CELL_POINT, CELL_POINT).line || first_cell(v, CELL_COMMA, CELL_COMMA).line ||
        !(comma.line ? separator != ';' : point.line && (separator == ';' || among_whole)))
        return RO_OK;
    return refuse(v, comma.line ? comma : point,
                  "may have a decimal mark or a thousands separator: name the decimal mark with "
                  "--decimal point or --decimal comma");
}

static ro_status check_cells(const survey *v)
{
    const read_request *request = v->layout->request;
    const place bad = first_cell(v, CELL_GARBLED, CELL_TEXT),
                gap = first_cell(v, CELL_EMPTY, CELL_MISSING);
    if (bad.line)
        return refuse(v, bad,
                      bad.kind == CELL_GARBLED
                          ? "is not a plain, finite number; drop any unit, allow thousands "
                            "separators with --decimal, or pick other --columns"
                      : bad.line == v->layout->first_line
                          ? "is not a number; if the line is a header, say so with --header"
                          : "is not a number; mend it, or pick other --columns");
    if (gap.line && !request->drop_incomplete)
        return refuse(v, gap,
                      request->may_drop ? "is a missing value; --drop-incomplete goes on without "
                                          "such rows, or pick other --columns"
                                        : "is a missing value; fill it in, or remove the row");
    return check_marks(v);
}

ro_status pick_columns(survey *v, const char *file)
{
    const layout *l = v->layout;
    TRY(resize_block((void **)&v->picked, l->width, sizeof *v->picked));
    if (l->request->headings && l->request->headings->count && l->names.count) {
        TRY(match_headings(l->request->headings, &l->names, v->picked));
        for (; v->picked_count < l->request->headings->count; v->picked_count++)
            v->columns[v->picked[v->picked_count]].wanted = true;
        return check_cells(v);
    }
    TRY(l->request->columns ? want_list(v, l->request->columns) : want_data(v, file));
    for (size_t j = 0; j < l->width; j++)
        if (v->columns[j].wanted)
            v->picked[v->picked_count++] = j;
    return v->picked_count
               ? check_cells(v)
               : FAIL(RO_IO_ERROR, "no column holds numbers that are data; --columns picks some");
}

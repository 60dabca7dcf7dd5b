/* The columns of a text table: what each held, and which of them are the data. */
#include "io/formats/table.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Under FEW_ROWS, whole numbers may count or rise by accident. Measurements that are all different,
 * where MANY_TIES pairs would be equal by chance, are none. Codes dwarf variables by a factor. */
enum { TITLE_SIZE = 80, MOST_NOTES = 8, FEW_ROWS = 5, MANY_TIES = 7, DWARFS = 20 };

void survey(column *c, const row *r, size_t first, size_t count)
{
    for (size_t j = first; j < first + count; j++, c++) {
        const cell_kind kind = r->cells[j].kind;
        const double x = r->cells[j].value;
        if (c->count[kind]++ == 0) {
            c->first_line[kind] = r->line;
            snprintf(c->example[kind], EXAMPLE_SIZE, "%s", r->text[j]);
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
}

static const char *heading(const table *t, size_t j)
{
    return t->names.count ? t->names.items[j] : "";
}

/* "column 3 (mass)" */
static const char *title(const table *t, size_t j, char text[TITLE_SIZE])
{
    snprintf(text, TITLE_SIZE, *heading(t, j) ? "column %zu (%.40s)" : "column %zu", j + 1,
             heading(t, j));
    return text;
}

size_t find_column(const table *t, const char *name)
{
    size_t found = t->width;
    for (size_t j = t->names.count; j-- > 0;)
        if ((found == t->width ? strcasecmp : strcmp)(heading(t, j), name) == 0)
            found = j;
    char *end;
    const size_t number = strtoul(name, &end, 10);
    return found < t->width || *end ? found : size_min(number - 1, t->width);
}

/* "2-5,9,mass,12-" */
static ro_status want_list(table *t, const char *list)
{
    for (size_t length; *(list += strspn(list, ", ")); list += length) {
        char item[RO_TEXT_SIZE], *end;
        snprintf(item, sizeof item, "%.*s", (int)(length = strcspn(list, ",")), list);
        size_t from = strtoul(item, &end, 10), to = from;
        if (end > item && *end == '-')
            to = *++end ? strtoul(end, &end, 10) : t->width;
        if (*end || from < 1 || from > to || to > t->width)
            from = to = find_column(t, item) + 1;
        if (to > t->width)
            return FAIL(RO_BAD_OPTION, "--columns: '%s' is neither a name nor within 1-%zu", item,
                        t->width);
        while (from <= to)
            t->columns[from++ - 1].wanted = true;
    }
    return RO_OK;
}

/* A listed heading, or one that ends in the word id: "subject_id", "PassengerId". */
static bool is_label_heading(const char *name)
{
    return text_is_among(name, LABEL_HEADINGS) || fnmatch("*[!A-Za-z][Ii][Dd]", name, 0) == 0 ||
           fnmatch("*[a-z]I[Dd]", name, 0) == 0;
}

/* How many samples of the preview have a cell j like this pattern. */
static size_t count_like(const table *t, size_t j, const char *pattern)
{
    size_t count = 0;
    for (const row *r = t->first; r < t->end; r++)
        count += j < r->count && fnmatch(pattern, r->text[j], 0) == 0;
    return count;
}

/* Pairs of whole numbers may be one column with a decimal comma if one word heads them, or if they
 * are written as decimals are: as 3,05, or in several lengths and with no last 0. */
static bool may_be_decimals(const table *t)
{
    const column *c = t->columns;
    if (t->separator != ',' || t->width != 2 || t->request->decimal_mark || c[1].least < 0 ||
        c[0].count[CELL_PLAIN] + c[1].count[CELL_PLAIN] < 2 * t->count)
        return false;
    const bool varied = t->count > 3 && floor(log10(c[1].least)) < floor(log10(c[1].most));
    const bool signs = count_like(t, 1, "0?*") || (varied && !count_like(t, 1, "*0"));
    return t->short_header || (signs && !t->names.count && !t->request->whole_squares);
}

/* The first column is an index if it alone has no heading, or counts the rows. It may be one if its
 * whole numbers are long codes that dwarf the other columns; or if they are all different, and
 * rise, crowd too closely for chance, share their first digits or have a heading that hints so. */
static answer is_index(const table *t)
{
    const column *c = t->columns;
    const char *name = heading(t, 0);
    if (t->request->index != UNSAID || t->width < 2)
        return t->request->index == YES ? YES : NO;
    const bool unnamed = !*name && *heading(t, 1) && *heading(t, t->width - 1);
    if ((unnamed && !(t->short_header && c->numbers)) || text_is_among(name, "Unnamed: 0|rownames"))
        return YES;
    const bool whole = c->numbers == t->count && !c->fractional;
    bool distinct = whole, rising = true;
    for (const row *r = t->first; r < t->end; r++)
        for (const row *above = t->first; above < r; above++) {
            distinct &= r->cells[0].value != above->cells[0].value;
            rising &= !(r->cells[0].value < above->cells[0].value);
        }
    const double n = (double)t->count, range = c->most - c->least;
    const bool from_start = c->least == 0 || c->least == 1;
    const bool counts = distinct && rising && from_start && n > 1 && range == n - 1;
    const bool names = distinct && t->width > 2 && (rising || t->separator != BLANKS);
    if (unnamed) /* among blanks, a title may be as short as R's header */
        return counts || names ? YES : UNSAID;
    if (t->request->whole_squares) /* where symmetry will show a mistake */
        return counts && t->count != t->width && fmod(sqrt((double)t->width), 1) != 0 ? YES : NO;
    if (counts || !whole || n < FEW_ROWS || is_label_heading(name))
        return counts && (*name || n >= FEW_ROWS) ? YES : NO;
    bool dwarfs = c->least >= 0 && c->most >= (distinct ? 1e2 : 1e4) && count_like(t, 0, "*[1-9]");
    for (size_t j = 1; j < t->width; j++)
        dwarfs &= c->most > DWARFS * fmax(c[j].most, -c[j].least);
    const double seen = (double)(t->end - t->first);
    const bool crowded = seen * (seen - 1) / 2 > MANY_TIES * range || range < n;
    const bool coded = (c->least >= 1000 && range < c->least / 10) || text_contains(name, "code") ||
                       text_is_among(name, "subject|patient|participant|sample|case|no|nr");
    return dwarfs || (distinct && (rising || crowded || coded)) ? UNSAID : NO;
}

/* Why a column is not data; NULL if it is. */
static const char *reason_to_leave_out(const table *t, size_t j)
{
    const column *c = &t->columns[j];
    const size_t present = t->count - c->count[CELL_EMPTY] - c->count[CELL_MISSING];
    if (c->count[CELL_EMPTY] == t->count || (!present && t->request->drop_incomplete))
        return "is empty";
    if (2 * c->count[CELL_TEXT] > present || (c->count[CELL_TEXT] && !c->numbers))
        return "holds labels or dates";
    const bool whole = c->numbers && !c->fractional && (j || t->request->index != NO);
    return whole && is_label_heading(heading(t, j)) ? "labels the rows" : NULL;
}

static ro_status want_data(table *t, const char *file)
{
    const answer index = t->labels == 0 ? NO : is_index(t);
    char text[TITLE_SIZE];
    if (index == UNSAID && !t->request->labels) /* of a vector, the count shows a mistake */
        return FAIL(RO_IO_ERROR,
                    "line %zu, %s%s may identify the rows or be a variable: say --index yes to "
                    "leave it out, or --index no",
                    t->first_line, title(t, 0, text),
                    t->short_header ? ", under a header one name short," : "");
    size_t left_out = 0;
    for (size_t j = 0; j < t->width; j++) {
        const char *reason = j == t->labels           ? "holds the labels"
                             : j == 0 && index == YES ? "is an index"
                                                      : reason_to_leave_out(t, j);
        t->columns[j].wanted = !reason;
        if (reason && ++left_out <= MOST_NOTES)
            note("%s: left out %s, which %s", file, title(t, j, text), reason);
    }
    if (left_out > MOST_NOTES)
        note("%s: left out %zu more such columns", file, left_out - MOST_NOTES);
    return RO_OK;
}

/* The cause for which a cell of this kind is refused, where `all` has the kinds in the data; or
 * NULL. 1.234 and 1,234 take their meaning from the other numbers, or else from the separator. */
static const char *objection(const table *t, const column *c, cell_kind kind, const size_t *all)
{
    if (kind == CELL_TEXT)
        return "is not a number; mend it, or pick other --columns; a header needs --header";
    if (kind == CELL_GARBLED)
        return "is not a plain, finite number; --decimal point or comma allows thousands "
               "separators, % and currencies, or pick other --columns";
    if (!is_number(kind) && !t->request->drop_incomplete)
        return t->request->may_drop ? "is a missing value; --drop-incomplete leaves out such rows"
                                    : "is a missing value; fill it in, or remove the row";
    const bool semicolons = t->separator == ';', shown = all[CELL_POINT] || all[CELL_COMMA];
    const bool among_whole = t->separator != ',' && t->separator != BLANKS && c->count[CELL_PLAIN];
    const bool comma = kind == CELL_COMMA || kind == CELL_COMMA_GROUP;
    if ((comma && (all[CELL_POINT] || all[CELL_POINT_GROUP])) ||
        (!shown && kind == CELL_COMMA_GROUP && !semicolons) ||
        (!shown && kind == CELL_POINT_GROUP && (semicolons || among_whole)))
        return "may have a thousands separator: say --decimal point or --decimal comma";
    return NULL;
}

/* Text is reported before gaps, and gaps before marks; of each kind, the first. */
static ro_status check_cells(const table *t)
{
    size_t all[CELL_KINDS] = {0}, first[CELL_KINDS] = {0};
    for (size_t j = 0; j < t->width; j++)
        for (size_t kind = 0; t->columns[j].wanted && kind < CELL_KINDS; kind++) {
            const size_t line = t->columns[j].first_line[kind];
            if (line && (!all[kind] || line < all[kind])) {
                all[kind] = line;
                first[kind] = j;
            }
        }
    for (cell_kind kind = CELL_TEXT; kind > CELL_PLAIN; kind--) {
        const column *c = &t->columns[first[kind]];
        const char *cause = all[kind] ? objection(t, c, kind, all) : NULL;
        if (cause)
            return FAIL(RO_IO_ERROR, "line %zu, %s: '%s' %s", all[kind],
                        title(t, first[kind], (char[TITLE_SIZE]){0}), c->example[kind], cause);
    }
    return RO_OK;
}

ro_status pick_columns(table *t, const char *file)
{
    if (may_be_decimals(t))
        return FAIL(RO_IO_ERROR, "line %zu may hold a decimal comma: say --decimal comma or point",
                    t->first_line);
    const text_list *headings = t->request->headings;
    TRY(resize_block((void **)&t->picked, t->width, sizeof *t->picked));
    if (headings && headings->count && t->names.count) {
        TRY(match_headings(headings, &t->names, t->picked));
        while (t->picked_count < headings->count)
            t->columns[t->picked[t->picked_count++]].wanted = true;
        return check_cells(t);
    }
    TRY(t->request->columns ? want_list(t, t->request->columns) : want_data(t, file));
    for (size_t j = 0; j < t->width; j++)
        if (t->columns[j].wanted)
            t->picked[t->picked_count++] = j;
    return t->picked_count ? check_cells(t)
                           : FAIL(RO_IO_ERROR, "no column is data; --columns picks some");
}

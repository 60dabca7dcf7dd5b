#include "io/formats/layout.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The look ahead ends at this many lines, or at this many bytes once it has a few lines. */
enum { MOST_LINES = 200, FEWEST_LINES = 8, ENOUGH_BYTES = 1 << 16, MOST_BYTES = 1 << 29 };

/* The first lines that are neither blank nor comments. */
typedef struct {
    size_t count, number[MOST_LINES];
    span text[MOST_LINES];
    row rows[MOST_LINES];
} preview;

bool is_class_heading(const char *name)
{
    return strcasecmp(name, "label") == 0 || strcasecmp(name, "class") == 0;
}

bool is_label_heading(const char *name)
{
    static const char *const headings[] = {"id", "index", "name", "date", "Unnamed: 0"};
    for (size_t i = 0; i < sizeof headings / sizeof *headings; i++)
        if (strcasecmp(name, headings[i]) == 0)
            return true;
    return is_class_heading(name);
}

static ro_status add_line(preview *p, span line, size_t number)
{
    if (!(line.data = strndup(line.data, line.size)))
        return FAIL_MEMORY();
    line.size = strlen(line.data);
    if (is_comment(line) || strspn(line.data, " \t,;\"") == line.size) {
        free(line.data);
        return RO_OK;
    }
    p->number[p->count] = number;
    p->text[p->count++] = line;
    return RO_OK;
}

static ro_status look_ahead(source *s, size_t first_line, preview *p)
{
    size_t at = 0, digit_lines = 0;
    for (size_t number = 1; p->count < MOST_LINES; number++) {
        span ahead;
        size_t end = at;
        do {
            TRY(source_peek(s, end + 2, &ahead));
            end += strcspn(ahead.data + end, "\r\n");
        } while (end + 2 > ahead.size && !s->ended && end < MOST_BYTES);
        const size_t before = p->count;
        if (number >= first_line)
            TRY(add_line(p, (span){ahead.data + at, end - at}, number));
        digit_lines += p->count > before && strpbrk(p->text[before].data, "0123456789");
        if (!ahead.data[end] || end >= MOST_BYTES ||
            (end > ENOUGH_BYTES && digit_lines >= FEWEST_LINES))
            break;
        at = end + 1 + (ahead.data[end] == '\r' && ahead.data[end + 1] == '\n');
    }
    return RO_OK;
}

/* What a separator makes of the rows that have numbers under it. */
typedef struct {
    size_t numbers, others, rows, pure_rows;
} yield;

static ro_status split_all(preview *p, char separator, yield *y)
{
    *y = (yield){0};
    for (size_t i = 0; i < p->count; i++) {
        row *r = &p->rows[i];
        TRY(row_split(r, p->text[i], separator, false));
        if (r->numbers == 0 || (r->count == 1 && separator != BLANKS))
            continue;
        y->numbers += r->numbers;
        y->others += r->filled - r->numbers;
        y->rows++;
        y->pure_rows += r->numbers == r->count;
    }
    return RO_OK;
}

static bool is_better(yield a, yield b)
{
    return a.numbers > b.numbers || (a.numbers == b.numbers && a.others < b.others);
}

/* The separator that finds the most numbers. Blanks also stand inside labels, such as "trial 7",
 * so they count against another only if they leave nothing but numbers. */
static ro_status find_separator(preview *p, char *separator)
{
    yield best = {0}, y;
    *separator = ',';
    for (const char *c = "\t;,|"; *c; c++) {
        TRY(split_all(p, *c, &y));
        if (is_better(y, best)) {
            best = y;
            *separator = *c;
        }
    }
    TRY(split_all(p, BLANKS, &y));
    const bool pure = 2 * y.pure_rows > y.rows && y.numbers - y.pure_rows > 0;
    const bool tabs_suffice = *separator == '\t' && y.pure_rows <= best.pure_rows;
    const bool has_gaps = *separator == '\t' && y.numbers == best.numbers;
    if (!tabs_suffice && !has_gaps && is_better(y, best) && (pure || 2 * best.rows < y.rows))
        *separator = BLANKS;
    return split_all(p, *separator, &y);
}

/* The first of the rows with the commonest counts of cells and of numbers. */
static size_t typical_row(const preview *p)
{
    size_t best = p->count, most = 0;
    for (size_t i = 0; i < p->count; i++) {
        const row *r = &p->rows[i];
        size_t alike = 0;
        for (size_t j = i; j < p->count && r->numbers; j++)
            alike += p->rows[j].count == r->count && p->rows[j].numbers == r->numbers;
        if (alike > most || (alike && alike == most && r->numbers > p->rows[best].numbers)) {
            most = alike;
            best = i;
        }
    }
    return best;
}

/* Whether a row above the typical one is a title or a header. In doubt it is damaged data, which
 * is reported rather than dropped. */
static bool is_heading(const row *r, const row *typical)
{
    if (r->numbers == 0 && r->texts > 0) {
        bool missing_values = r->count == typical->count; /* "setosa,NA,NA" */
        for (size_t j = 0; missing_values && j < r->count; j++)
            missing_values = r->cells[j].kind != CELL_TEXT || typical->cells[j].kind == CELL_TEXT;
        return !missing_values;
    }
    return r->count > 0 && r->cells[0].kind == CELL_TEXT && is_number(typical->cells[0].kind) &&
           r->filled != typical->filled &&
           (r->numbers < typical->numbers || r->texts > 1); /* "Samples: 40" */
}

static bool counts_from(const row *r, size_t first, double start)
{
    for (size_t j = first; j < r->filled; j++)
        if (r->cells[j].kind != CELL_WHOLE || r->cells[j].value != start + (double)(j - first))
            return false;
    return true;
}

static size_t count_kind(const row *r, cell_kind kind)
{
    size_t count = 0;
    for (size_t j = 0; j < r->count; j++)
        count += r->cells[j].kind == kind;
    return count;
}

/* Whether row i, the first with numbers, has them for headings: "id,400,410", or ",0,1,2" and
 * "0,1,2" from pandas. */
static ro_status has_numbers_for_names(const preview *p, size_t i, bool *answer)
{
    const row *r = &p->rows[i], *next = r + 1;
    *answer = false;
    if (i + 1 >= p->count || r->filled < 2 || next->count < r->filled)
        return RO_OK;
    if (r->cells[0].kind == CELL_EMPTY) {
        const bool counts = i + 2 < p->count && next[1].count > 0 && next->cells[0].value <= 1 &&
                            next->cells[0].kind == CELL_WHOLE &&
                            next[1].cells[0].value == next->cells[0].value + 1;
        *answer = counts || next->cells[0].kind == CELL_TEXT || counts_from(r, 1, 0);
    } else if (counts_from(r, 0, 0)) {
        const size_t whole = count_kind(next, CELL_WHOLE);
        if (whole == next->numbers && r->filled > 2)
            return FAIL(RO_IO_ERROR,
                        "line %zu counts 0, 1, 2..., which may be data or the column names that "
                        "pandas writes: say --header %zu if it is data, or --header %zu if not",
                        p->number[i], p->number[i] - 1, p->number[i]);
        *answer = r->filled > 2 || whole == 0;
    } else {
        *answer =
            is_label_heading(row_text(r, 0)) && strcmp(row_text(r, 0), row_text(next, 0)) != 0;
    }
    return RO_OK;
}

/* Of the rows above the data, the first that names the most columns. */
static size_t names_row(const preview *p, size_t first, const row *typical)
{
    size_t best = first, most = 0;
    for (size_t i = 0; i < first; i++) {
        const row *r = &p->rows[i];
        const size_t names = r->count - count_kind(r, CELL_EMPTY);
        if (r->filled <= typical->count && names + 1 >= typical->numbers && names > most) {
            most = names;
            best = i;
        }
    }
    return best;
}

static ro_status find_first_row(const preview *p, size_t typical, size_t *first)
{
    *first = typical;
    while (*first > 0 && !is_heading(&p->rows[*first - 1], &p->rows[typical]))
        --*first;
    bool numbered = false;
    if (names_row(p, *first, &p->rows[typical]) == *first || p->rows[*first].count == 0 ||
        p->rows[*first - 1].filled < p->rows[typical].filled - 1)
        TRY(has_numbers_for_names(p, *first, &numbered));
    *first += numbered;
    return RO_OK;
}

static ro_status judge(preview *p, const read_request *request, layout *l)
{
    TRY(find_separator(p, &l->separator));
    size_t first = typical_row(p);
    if (first == p->count)
        return FAIL(RO_IO_ERROR, "no row of numbers is found%s",
                    p->count == MOST_LINES ? " near the top" : "");
    const row *typical = &p->rows[first];
    if (request->header_given)
        first = p->number[0] <= request->header_lines;
    else
        TRY(find_first_row(p, first, &first));
    l->first_line = first < p->count ? p->number[first] : SIZE_MAX;

    const size_t names = names_row(p, first, typical);
    for (size_t i = 0; i < p->count; i++)
        if ((i == names || (i >= first && p->rows[i].count == typical->count)) &&
            p->rows[i].filled > l->width && p->rows[i].filled <= typical->count)
            l->width = p->rows[i].filled;
    if (names < first) {
        l->names_line = p->number[names];
        l->row_names = p->rows[names].count + 1 == l->width && p->text[names].data[0] == '"' &&
                       p->text[typical - p->rows].data[0] == '"';
    }
    return RO_OK;
}

ro_status find_layout(source *s, const read_request *request, layout *l)
{
    *l = (layout){0};
    preview *p = calloc(1, sizeof *p);
    if (!p)
        return FAIL_MEMORY();
    ro_status status = look_ahead(s, request->header_lines, p);
    if (status == RO_OK)
        status = judge(p, request, l);
    for (size_t i = 0; i < p->count; i++) {
        free(p->text[i].data);
        row_free(&p->rows[i]);
    }
    free(p);
    return status;
}

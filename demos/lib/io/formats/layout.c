/* Titles, headers and comments: the rows that are unlike the samples below them. */
#include "io/formats/table.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

/* Numbers from FIRST_YEAR to LAST_YEAR may be years. So many in order are no accident. A number
 * is foreign to a column if it lies outside its range by FAR times the width of that. */
enum { FIRST_YEAR = 1800, LAST_YEAR = 2100, LONG_RUN = 8, FAR = 3, MOST_HEADERS = 5 };

/* Column j of the samples from `top` on; and whether it holds this text. */
static column survey_from(const table *t, const row *top, size_t j, const char *text, bool *holds)
{
    column c = {0};
    for (const row *r = top; r < t->end && j < t->length; r++)
        if (r->count == t->length && (r->numbers || r->count == 1 || t->as_text)) {
            survey(&c, r, j, 1);
            *holds |= !is_number(r->cells[j].kind) && strcmp(r->text[j], text) == 0;
        }
    return c;
}

/* Headings rise or fall in a RUN, as years or wavelengths do, or in EVEN steps. Of a few numbers,
 * only those that count, are large or follow a name are more than an accident. */
typedef enum { UNORDERED, ORDERED, RUN, EVEN } order;

static order order_of(const row *r)
{
    size_t count = 0;
    double first = 0, last = 0, step = 0;
    bool ordered = r->numbers > !r->texts, even = true;
    for (const cell *c = r->cells; c < r->cells + r->count; c++)
        if (is_number(c->kind)) {
            first = ++count == 1 ? c->value : first;
            step = count == 2 ? c->value - last : step;
            ordered &= count < 2 || (c->value - last) * step > 0;
            even &= count < 2 || fabs(c->value - last - step) < 1e-6 * fabs(step);
            last = c->value;
        }
    const bool counts = step == 1 && (first == 0 || (first == 1 && r->texts)),
               years = fmin(first, last) >= FIRST_YEAR && fmax(first, last) <= LAST_YEAR;
    if (ordered && even && (counts || count >= 4 || (count == 3 && (first >= 100 || r->texts))))
        return EVEN;
    return !ordered ? UNORDERED : years || count >= LONG_RUN ? RUN : ORDERED;
}

/* A row of words over numbers is a header. A row of numbers is one by two of these signs, and in
 * doubt by one: a word or an empty corner; a known heading; an order that rows below lack; numbers
 * far from their columns, or whole over fractions. Under a header it takes a word, or two signs. */
static answer is_header(const table *t, const row *r, bool under_header, size_t *words)
{
    bool known = false, far = r->numbers > 0, whole = true;
    size_t fractions = 0;
    for (size_t j = 0; j < r->count; j++) {
        const cell x = r->cells[j];
        bool recurs = false;
        const column c = survey_from(t, r + 1, j, r->text[j], &recurs);
        const bool numeric = c.numbers ? c.numbers >= c.count[CELL_TEXT] : j >= t->length;
        *words += !recurs && x.kind == CELL_TEXT && numeric;
        *words += !recurs && x.kind == CELL_EMPTY && j == 0 && !c.fractional;
        known |= !recurs && text_is_among(r->text[j], t->headings);
        if (!is_number(x.kind))
            continue;
        const double distance = fmax(c.least - x.value, x.value - c.most);
        far &= c.numbers > 2 && distance > FAR * (c.most - c.least);
        whole &= x.last_digit == 0;
        fractions += 2 * c.count[CELL_PLAIN] < c.numbers;
    }
    if (!r->numbers || t->as_text || (*words > r->numbers && !under_header))
        return *words > r->numbers || known ? YES : NO;
    const order own = order_of(r), last = order_of(t->end - 1);
    whole &= 4 * fractions >= (own == EVEN && r->cells[0].value == 0 ? 1 : 3 * r->numbers);
    const bool unshared = r + 1 < t->end && (own > last || own > order_of(r + 1));
    const int strong = (*words > 0) + known + (own >= RUN && (whole || unshared));
    if (strong + (far || whole) > 1)
        return (!under_header || *words) && r->count <= t->length ? YES : UNSAID;
    const bool foreign =
        far ? r->numbers > 1 || whole : whole && r->numbers > 2 && (r->texts || own);
    return !under_header && (strong || foreign) ? UNSAID : NO;
}

/* Text that is alone in its row, or in one that is too short for a sample. */
static bool is_title(const table *t, const row *r, size_t words)
{
    const bool odd = r->count != t->length || (r->filled == 1 && t->width > 1);
    return odd && r->cells[0].kind == CELL_TEXT &&
           (!r->numbers || (words && r->count < t->length && !t->ragged));
}

/* A name and one mark of gaps, as in "pine,nd,nd". Under two headers, "site,," heads the names. */
static bool has_only_gaps(const table *t, const row *r)
{
    const char *last = r->text[r->count - 1];
    return t->named_rows && r->cells[0].kind == CELL_TEXT && !r->numbers && r->count > 1 &&
           (*last || r < t->rows + 2 || r[-2].filled < t->width) &&
           (r->count == 2 || strcmp(last, r->text[r->count - 2]) == 0);
}

/* A row that starts as a comment does is one, unless it could be a named sample. So is prose in a
 * row of another shape than a sample's, such as the footnote "Source: WHO, 2020". */
static bool is_comment(const table *t, const row *r)
{
    const bool fits = r->count >= t->width && r->filled <= t->width;
    if (r->marked)
        return !(fits && t->named_rows && (r->numbers || t->width == 1));
    return (!fits || r->filled == 1) && t->width > 1 && !t->as_text && t->request->comments != NO &&
           (strstr(r->text[0], ": ") || (!r->numbers && fnmatch("* * *", r->text[0], 0) == 0));
}

/* The data start under the last title or header before the first plain sample. Any other row is
 * damaged data, which is reported and never dropped. */
static ro_status find_first_row(table *t)
{
    const row *doubt = NULL;
    size_t headers = 0;
    for (row *r = t->first; r < t->end && headers < MOST_HEADERS; r++) {
        size_t words = 0;
        const answer header = is_header(t, r, headers > 0, &words);
        const bool plain = header == NO && !words && r->filled >= t->width;
        doubt = header == UNSAID && r == t->first ? r : doubt;
        if (is_comment(t, r))
            t->first += r == t->first;
        else if ((header == YES || is_title(t, r, words)) && !(headers && has_only_gaps(t, r))) {
            t->first = r + 1;
            headers += r->filled > 1 && 2 * r->filled > t->width;
        } else if (headers || (plain && r->count == t->length))
            break;
    }
    if (!doubt || doubt != t->first)
        return RO_OK;
    return FAIL(RO_IO_ERROR,
                "line %zu ('%.30s'...) may be a header or a sample: say --header %zu if it is a "
                "header, or --header %zu if not",
                doubt->line, doubt->text[0], doubt->line, doubt->line - 1);
}

/* The names are in the first of the fullest rows above the data; in a comment only in need. R
 * writes them one short, but over `fractions` so short a row is more often a title. */
static ro_status take_names(table *t, bool fractions)
{
    const row *names = NULL;
    size_t most = 0;
    for (const row *r = t->rows; r < t->first; r++) {
        const size_t score = is_comment(t, r) ? !r->numbers : 1 + r->numbers + r->texts;
        const bool apart = names && r->line > r[-1].line + 1;
        if (r->filled <= t->width && r->count + 1 >= t->width && score + apart > most) {
            most = score;
            names = r;
        }
    }
    const bool shift = t->short_header = names && names->count < t->width;
    if (shift &&
        (t->request->index == NO || (fractions && (t->separator == BLANKS || t->width == 2))))
        return RO_OK;
    for (size_t j = 0; names && j < t->width; j++)
        TRY(text_list_add(&t->names, j < shift ? "" : names->text[j - shift]));
    return RO_OK;
}

ro_status find_layout(source *s, table *t)
{
    TRY(read_preview(s, t));
    for (const row *r = t->first = t->rows; r < t->end; r++) {
        t->first += r->line <= t->request->header_lines;
        t->width = r->count == t->length && r->filled > t->width ? r->filled : t->width;
    }
    if (!t->width)
        return RO_OK;
    const column start = survey_from(t, t->first, 0, "", &(bool){0});
    t->named_rows = start.count[CELL_TEXT] && !start.numbers;
    TRY(t->request->header_given ? RO_OK : find_first_row(t));
    t->first_line = t->first < t->end ? t->first->line : t->end[-1].line + 1;
    while (s->line + 1 < t->first_line)
        TRY(source_line(s, &(span){0}));
    return take_names(t, start.fractional);
}

ro_status read_data_row(source *s, const table *t, row *r)
{
    size_t prose = 0; /* is plainly a comment only as a few last lines */
    TRY(row_read(s, t->separator, t->request, r));
    for (; r->count && is_comment(t, r); s->comments++) {
        prose = prose || r->marked || t->request->comments == YES ? prose : r->line;
        TRY(row_read(s, t->separator, t->request, r));
    }
    const bool named =
        r->count && r->marked && r->text[0][1 + strspn(r->text[0] + 1, "0123456789")];
    if ((named && !t->as_text) || (prose && (r->count || r->line > prose + HELD_ROWS)))
        return FAIL(RO_IO_ERROR,
                    "line %zu may be a comment or a sample: say --comments yes or --comments no",
                    prose ? prose : r->line);
    if (!r->count || t->ragged || (r->count >= t->width && r->filled <= t->width))
        return RO_OK;
    const size_t count = r->count < t->width ? r->count : r->filled;
    return FAIL(RO_IO_ERROR,
                "line %zu has %zu value%s where other rows have %zu: the row is ragged%s", r->line,
                count, count == 1 ? "" : "s", t->width,
                r->line == t->first_line && !t->as_text ? ", or a title, which --header passes over"
                : count < t->width                      ? ", or the file is cut off"
                                                        : "");
}

#include "io/formats/preview.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Numbers from FIRST_YEAR to LAST_YEAR may be years. So many in order are no accident. A number
 * is foreign to a column if it lies outside its range by FAR times the width of that. */
enum { FIRST_YEAR = 1800, LAST_YEAR = 2100, LONG_RUN = 8, FAR = 3, TOP_ROWS = 5 };

/* What stands under a cell, in the rows that have numbers. */
typedef struct {
    size_t numbers, fractions, texts, repeats;
    double least, most;
} profile;

static profile profile_below(const preview *p, const row *top, size_t j)
{
    profile b = {.least = INFINITY, .most = -INFINITY};
    for (const row *r = top + 1; r < p->rows + p->count && j < p->typical->count; r++) {
        if (r->count != p->typical->count)
            continue;
        const cell c = r->cells[j];
        b.repeats += !is_number(c.kind) && strcmp(row_text(r, j), row_text(top, j)) == 0;
        b.numbers += is_number(c.kind);
        b.fractions += is_number(c.kind) && c.last_digit < 0;
        b.texts += c.kind == CELL_TEXT && (r->numbers || r->count == 1);
        b.least = fmin(b.least, c.value);
        b.most = fmax(b.most, c.value);
    }
    return b;
}

/* Whether a row's numbers rise or fall all the way; and whether they do so as headings would:
 * 0, 1, 2, or in even steps that are no accident, or as years, or in a long run. */
static bool is_ordered(const row *r, bool *like_headings)
{
    size_t count = 0;
    double first = 0, last = 0, step = 0;
    bool ordered = true, even = true;
    for (const cell *c = r->cells; c < r->cells + r->count; c++) {
        if (!is_number(c->kind))
            continue;
        first = ++count == 1 ? c->value : first;
        step = count == 2 ? c->value - last : step;
        ordered &= count < 2 || (c->value - last) * step > 0;
        even &= count < 2 || fabs(c->value - last - step) < 1e-6 * fabs(step);
        last = c->value;
    }
    const bool years = fmin(first, last) >= FIRST_YEAR && fmax(first, last) <= LAST_YEAR;
    even &= count >= 4 || (count == 3 && ((first == 0 && step == 1) || first >= 100 || r->texts));
    *like_headings = ordered && count >= 2 && (even || years || count >= LONG_RUN);
    return ordered && count >= 2;
}

/* The signs that a row is a header. */
typedef struct {
    size_t words;          /* over columns of numbers */
    bool like_gaps;        /* they are all one word, or recur below, and the rest is a sample's */
    bool known, corner;    /* it has a known heading; an empty cell over the names of the rows */
    bool ordered, pattern; /* see is_ordered; the rows below show no such pattern */
    bool far, whole;       /* its numbers are foreign to their columns; or whole, over fractions */
} signs;

static signs find_signs(const preview *p, const layout *l, const row *r)
{
    signs s = {.far = r->numbers > 0, .whole = r->numbers > 0};
    size_t alike = 0, numbers = 0, fractions = 0, recurring = 0, named = 0, unnamed = 0;
    const char *word = NULL;
    for (size_t j = 0; j < r->count; j++) {
        const cell c = r->cells[j];
        const profile b = profile_below(p, r, j);
        const double margin = FAR * (b.most - b.least);
        const size_t words = s.words;
        s.words +=
            c.kind == CELL_TEXT && b.numbers && b.numbers >= b.texts && !(l->as_text && b.repeats);
        s.known |=
            !b.repeats && r < p->rows + TOP_ROWS && text_is_among(row_text(r, j), l->headings);
        s.corner |= j == 0 && c.kind == CELL_EMPTY && !b.repeats && !b.fractions;
        if (s.words > words) {
            recurring += !word || b.repeats || strcmp(word, row_text(r, j)) == 0;
            word = row_text(r, j);
        }
        named += !b.numbers && b.texts && c.kind == CELL_TEXT;
        unnamed += !b.numbers && b.texts && c.kind != CELL_TEXT;
        if (!is_number(c.kind))
            continue;
        s.far &= b.numbers >= 3 && (c.value < b.least - margin || c.value > b.most + margin);
        s.whole &= c.last_digit == 0;
        numbers += b.numbers;
        fractions += b.fractions;
    }
    s.like_gaps = s.words && recurring == s.words && named && !unnamed;
    s.whole &= numbers > 0 && 4 * fractions >= 3 * numbers;
    for (const row *below = r + 1; below < p->rows + p->count; below++)
        alike += is_ordered(below, &s.pattern) && s.pattern;
    s.ordered = is_ordered(r, &s.pattern);
    s.pattern &= 2 * alike < (size_t)(p->rows + p->count - r - 1) || s.whole;
    s.pattern |= r->count == 2 && s.whole && r->cells[0].value == 0 && r->cells[1].value == 1;
    return s;
}

/* Two signs make a row of numbers a header, and one leaves it in doubt. Under a header that names
 * the columns it takes one more. */
static answer is_header_of_numbers(signs s, const row *r, bool named)
{
    const int count = (s.words || s.corner) + s.known + s.pattern + (s.far || s.whole);
    if (count >= 2 && (!named || s.words))
        return YES;
    const bool telling = s.words || s.corner || s.known || s.pattern || (s.far && r->numbers > 1) ||
                         (s.whole && r->numbers > 2 && (s.ordered || r->texts));
    return count > named && telling ? UNSAID : NO;
}

/* Titles and headers end at the first full row of numbers. A row that is neither is damaged data,
 * which is reported and never dropped. */
static ro_status find_first_row(const preview *p, const layout *l, const row **first)
{
    const row *typical = p->typical, *doubt = NULL;
    size_t headers = 0; /* that name every column */
    for (const row *r = *first = p->rows; r < p->rows + p->count; r++) {
        const signs s = find_signs(p, l, r);
        const bool next = r == *first, full = r->filled + 1 >= typical->filled && r->filled > 1;
        const bool title =
            r->count != typical->count && r->cells[0].kind == CELL_TEXT &&
            (!r->numbers || (s.words && r->numbers < typical->numbers && !l->ragged));
        const bool lone = r->filled == 1 && r->texts && typical->filled > 1 && headers != 1;
        const bool wordy = (s.words > r->numbers || (s.known && (!r->numbers || l->as_text))) &&
                           (!headers || !r->numbers);
        answer header = (next && (title || lone)) || (wordy && (next || !headers)) ? YES : NO;
        if (header == YES && headers && (s.like_gaps || headers > TOP_ROWS))
            header = UNSAID;
        if (header == NO && next && r->numbers && r->count >= typical->filled && !l->as_text)
            header = is_header_of_numbers(s, r, headers > 0);
        doubt = header == UNSAID ? r : doubt;
        if (header == YES && full && !r->marked)
            headers += !next && r[-1].count == r->count ? 2 : 1;
        if (header == YES)
            *first = r + 1;
        else if (!s.words && !(s.whole && next && !headers) && 2 * r->numbers > typical->numbers)
            break;
    }
    if (doubt == *first)
        return FAIL(RO_IO_ERROR,
                    "line %zu ('%.30s'...) may be a header or a sample: say --header %zu if it is "
                    "a header, or "
                    "--header %zu if not",
                    doubt->line, row_text(doubt, 0), doubt->line, doubt->line - 1);
    return RO_OK;
}

/* Of the rows above the data, the first that names the most columns; a comment only in need. */
static const row *find_names(const preview *p, const row *first)
{
    const row *best = NULL;
    size_t most = 0;
    for (const row *r = p->rows; r < first; r++) {
        size_t score = !r->marked;
        for (size_t j = 0; j < r->count; j++)
            score += r->cells[j].kind == CELL_EMPTY ? 0 : 2;
        const bool apart = best && r->line > r[-1].line + 1;
        if (r->filled <= p->typical->count && r->count + 1 >= p->typical->filled &&
            score + apart > most) {
            most = score;
            best = r;
        }
    }
    return best;
}

/* R writes a header one name short, over rows that start with their own names or numbers. Among
 * blanks, a title may be as short. */
static answer starts_with_row_names(const preview *p, const layout *l, const row *first)
{
    bool distinct = true, rising = true;
    for (const row *r = first; r < p->rows + p->count; r++) {
        distinct &= r->cells[0].last_digit == 0 || r->quoted;
        rising &= r == first || !(r->cells[0].value <= r[-1].cells[0].value);
        for (const row *above = first; above < r; above++)
            distinct &= strcmp(row_text(above, 0), row_text(r, 0)) != 0;
    }
    if (l->request->index != UNSAID)
        return l->request->index;
    if (distinct && (rising || p->typical->quoted || l->separator != BLANKS))
        return YES;
    return (distinct || l->separator != BLANKS) && l->width > 2 && !l->as_text && !l->named_rows
               ? UNSAID
               : NO;
}

static ro_status take_names(const preview *p, const row *names, const row *first, layout *l)
{
    const bool short_header = names->count + 1 == l->width;
    if (short_header && l->width == 2 && l->separator == ',' && p->typical->numbers == 2 &&
        !p->typical->quoted && !l->request->decimal_mark && !l->as_text &&
        p->typical->cells[0].last_digit == 0 && p->typical->cells[1].last_digit == 0)
        return FAIL(RO_IO_ERROR,
                    "line %zu may hold two numbers, or one with a decimal comma: say --decimal "
                    "point or --decimal comma",
                    p->typical->line);
    const answer named = short_header ? starts_with_row_names(p, l, first) : YES;
    if (named == NO)
        return RO_OK;
    if (named == UNSAID)
        return FAIL(RO_IO_ERROR,
                    "line %zu is one name short: say --index yes if the first column names the "
                    "rows, or --index no",
                    names->line);
    for (size_t j = 0; j < l->width; j++)
        TRY(text_list_add(
            &l->names, j - short_header < names->count ? row_text(names, j - short_header) : ""));
    return RO_OK;
}

/* A row that starts as a comment does is one, unless it could be the header or a named sample. */
static bool is_comment(const row *r, const layout *l, size_t width)
{
    return r->marked && (r->count < width || r->filled > width || (r->numbers && !l->named_rows));
}

static void drop_comments(preview *p, layout *l)
{
    size_t texts = 0, numbers = 0, kept = 0;
    for (const row *r = p->rows; r < p->rows + p->count; r++)
        if (r->count == p->typical->count && (r->numbers || l->as_text)) {
            texts += r->cells[0].kind == CELL_TEXT;
            numbers += is_number(r->cells[0].kind);
        }
    l->named_rows = texts && !numbers;
    const row typical = *p->typical;
    for (size_t i = 0; i < p->count; i++) {
        const row r = p->rows[i];
        if (is_comment(&r, l, typical.count))
            continue;
        if (r.count == typical.count && (r.numbers == typical.numbers || p->typical >= p->rows + i))
            p->typical = p->rows + kept;
        p->rows[i] = p->rows[kept];
        p->rows[kept++] = r;
    }
    p->count = kept;
}

static ro_status judge(source *s, layout *l, preview *p)
{
    TRY(read_preview(s, l, p));
    if (!p->typical || (!p->typical->numbers && !l->as_text))
        return RO_OK;
    drop_comments(p, l);
    const row *first = p->rows, *end = p->rows + p->count;
    while (first < end && first->line <= l->request->header_lines)
        first++;
    if (!l->request->header_given)
        TRY(find_first_row(p, l, &first));
    l->first_line = first < end ? first->line : first > p->rows ? first[-1].line + 1 : 1;
    const row *names = find_names(p, first);
    for (const row *r = p->rows; r < end; r++)
        if ((r == names || (r >= first && r->count == p->typical->count)) && r->filled > l->width)
            l->width = r->filled;
    return names ? take_names(p, names, first, l) : RO_OK;
}

ro_status find_layout(source *s, layout *l)
{
    span line;
    TRY(source_peek(s, 3, &line));
    if (memchr(line.data, '\0', line.size) || span_starts_with(line, "\x1F\x8B"))
        return FAIL(RO_IO_ERROR, "this is binary data of no known format, or UTF-16 text, which "
                                 "needs saving as UTF-8");
    TRY(source_read(s, NULL, span_starts_with(line, "\xEF\xBB\xBF") ? 3 : 0));
    preview *p = calloc(1, sizeof *p);
    if (!p)
        return FAIL_MEMORY();
    ro_status status = judge(s, l, p);
    for (size_t i = 0; i < PREVIEW_ROWS; i++)
        row_free(&p->rows[i]);
    free(p);
    while (status == RO_OK && line.data && s->line + 1 < l->first_line)
        status = source_line(s, &line);
    return status;
}

ro_status read_data_row(source *s, const layout *l, row *r)
{
    TRY(row_read(s, l->separator, l->request, r));
    for (; r->count && r->marked && (is_comment(r, l, l->width) || (!r->numbers && l->width > 1));
         s->comments++)
        TRY(row_read(s, l->separator, l->request, r));
    if (r->count && r->marked && row_text(r, 0)[1 + strspn(row_text(r, 0) + 1, "0123456789")] &&
        !l->as_text)
        return FAIL(RO_IO_ERROR,
                    "line %zu may be a comment, or a sample named '%.40s': say --comments yes or "
                    "--comments no",
                    r->line, row_text(r, 0));
    if (!r->count || l->ragged || (r->count >= l->width && r->filled <= l->width))
        return RO_OK;
    const size_t count = r->count < l->width ? r->count : r->filled;
    return FAIL(RO_IO_ERROR,
                "line %zu has %zu value%s where other rows have %zu: the row is ragged%s", r->line,
                count, count == 1 ? "" : "s", l->width,
                r->line == l->first_line && !l->as_text ? ", or a title, which --header passes over"
                : count < l->width                      ? ", or the file is cut off"
                                                        : "");
}

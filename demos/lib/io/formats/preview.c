#include "io/formats/preview.h"

#include <string.h>

/* The look ahead starts with this many bytes, and grows until it has a few lines of data. */
enum { FIRST_BYTES = 1 << 16, MOST_BYTES = 1 << 29, FEWEST_LINES = 12, MOST_HEADER_ROWS = 8 };

static ro_status look_ahead(source *s, size_t header_lines, span *text)
{
    for (size_t size = FIRST_BYTES, lines = 0;; size *= 2, lines = 0) {
        TRY(source_peek(s, size, text));
        const char *c = text->data;
        for (size_t length; c[length = strcspn(c, "\r\n")]; c += length + 1)
            lines += length && !(strchr("#%/", *c) && c[1] == ' ');
        if (s->ended)
            return RO_OK;
        text->size = (size_t)(c - text->data);
        if (lines >= header_lines + FEWEST_LINES || size >= MOST_BYTES || strlen(text->data) < size)
            return RO_OK;
    }
}

/* What a separator makes of the rows that are as long as the typical one. */
typedef struct {
    int separator;
    size_t numbers, texts, rows;
} yield;

static yield find_typical_row(preview *p, const layout *l, int separator)
{
    yield best = {.separator = separator};
    p->typical = NULL;
    for (const row *r = p->rows, *end = r + p->count; r < end; r++) {
        if (r->line <= l->request->header_lines || (r->count == 1 && separator != ONE_COLUMN))
            continue;
        yield y = {.separator = separator};
        for (const row *other = p->rows; other < end; other++)
            if (other->count == r->count) {
                y.numbers += other->numbers;
                y.texts += other->numbers ? other->texts : 0;
                y.rows++;
            }
        const bool fuller = y.rows == best.rows && p->typical && r->numbers > p->typical->numbers;
        if (y.numbers > best.numbers ||
            (y.numbers == best.numbers && (y.rows > best.rows || fuller))) {
            best = y;
            p->typical = r;
        }
    }
    return best;
}

/* A row that cannot be split is passed over here, and reported when its turn comes. */
static ro_status split(span text, const layout *l, int separator, preview *p, yield *y)
{
    source copy;
    TRY(source_open_text(&copy, text));
    ro_status status = RO_OK;
    size_t position = SIZE_MAX;
    for (p->count = 0;
         p->count < PREVIEW_ROWS && position != copy.position && status != RO_NO_MEMORY;) {
        row *r = &p->rows[p->count];
        position = copy.position;
        status = row_read(&copy, separator, l->request, r);
        p->count +=
            status == RO_OK && r->count && r->line + MOST_HEADER_ROWS > l->request->header_lines;
    }
    source_close(&copy);
    *y = find_typical_row(p, l, separator);
    return status == RO_NO_MEMORY ? status : RO_OK;
}

/* The separator that finds the most numbers wins. Blanks also stand inside labels, such as
 * "trial 7", so against another they must leave fewer words too. */
static bool is_better(yield a, yield best, const layout *l, size_t rows)
{
    const bool rivalled = best.separator != ONE_COLUMN && 2 * best.rows >= a.rows;
    if (a.separator == BLANKS && rivalled)
        return a.numbers >= best.numbers && a.texts < best.texts;
    if (a.separator == BLANKS)
        return a.numbers > best.numbers && (!l->as_text || l->ragged || a.rows == rows);
    if (a.separator == l->request->decimal_mark && best.numbers)
        return false;
    if (a.numbers != best.numbers)
        return a.numbers > best.numbers;
    return a.numbers ? a.texts < best.texts : !rivalled && 2 * a.rows > rows;
}

ro_status read_preview(source *s, layout *l, preview *p)
{
    span text;
    yield best, y;
    TRY(look_ahead(s, l->request->header_lines, &text));
    TRY(split(text, l, ONE_COLUMN, p, &best));
    for (const char *c = "\t;|, "; *c; c++) {
        if (!memchr(text.data, *c, text.size))
            continue;
        TRY(split(text, l, *c, p, &y));
        best = is_better(y, best, l, p->count) ? y : best;
    }
    l->separator = best.separator;
    return split(text, l, best.separator, p, &y);
}

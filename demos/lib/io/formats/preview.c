/* The first rows of a text table, split at the separator that suits them. */
#include "io/formats/table.h"

#include <string.h>

/* The look ahead starts with this many bytes, and grows until it has a few rows. */
enum { FIRST_BYTES = 1 << 16, MOST_BYTES = 1 << 29, FEWEST_LINES = 12, MOST_HEADER_ROWS = 8 };

/* What a separator makes of the rows of one length: that at which they hold the most numbers. */
typedef struct {
    size_t length, numbers, texts, rows;
} yield;

/* A row that cannot be split is passed over here, and reported when its turn comes. */
static ro_status split(span text, int separator, table *t, yield *best)
{
    source copy;
    TRY(source_open_text(&copy, text));
    ro_status status = RO_OK;
    t->end = t->rows;
    while (t->end < t->rows + PREVIEW_ROWS && copy.position < text.size && status != RO_NO_MEMORY)
        if ((status = row_read(&copy, separator, t->request, t->end)) == RO_OK && t->end->count)
            t->end += t->end->line + MOST_HEADER_ROWS > t->request->header_lines;
    source_close(&copy);
    *best = (yield){0};
    for (const row *r = t->rows; r < t->end; r++) {
        yield y = {.length = r->count};
        for (const row *q = t->rows; q < t->end; q++)
            if (q->count == y.length && q->line > t->request->header_lines) {
                y.numbers += q->numbers;
                y.texts += q->numbers ? q->texts : 0;
                y.rows++;
            }
        const bool more =
            y.numbers == best->numbers ? y.rows > best->rows : y.numbers > best->numbers;
        *best = more && (y.length > 1 || separator == ONE_COLUMN) ? y : *best;
    }
    return status == RO_NO_MEMORY ? status : RO_OK;
}

/* The separator that finds the most numbers wins. Blanks also stand in labels and dates, so against
 * a rival they must leave it in no word, and leave fewer words or, as in "1,5 2,5", none. */
static bool is_better(int separator, yield y, yield best, const table *t)
{
    const size_t rows = (size_t)(t->end - t->rows);
    const bool rivalled = t->separator != ONE_COLUMN && 2 * best.rows >= y.rows;
    const row *middle = t->rows + rows / 2;
    bool fewer = y.texts < best.texts || (t->separator == ',' && y.numbers && !y.texts);
    for (size_t j = 0; rows && j < middle->count; j++)
        fewer &= middle->cells[j].kind != CELL_TEXT || !strchr(middle->text[j], t->separator);
    if (separator == BLANKS && rivalled)
        return y.numbers >= best.numbers && fewer;
    if (separator == BLANKS)
        return y.numbers > best.numbers && (!t->as_text || t->ragged || y.rows == rows);
    if (separator == t->request->decimal_mark && best.numbers)
        return false;
    if (y.numbers != best.numbers)
        return y.numbers > best.numbers;
    return y.numbers ? y.texts < best.texts : !rivalled && 2 * y.rows > rows;
}

ro_status read_preview(source *s, table *t)
{
    span text;
    TRY(source_peek(s, FIRST_BYTES, &text));
    TRY(source_read(s, NULL, span_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0));
    for (size_t seen = 0, lines = 0; lines < t->request->header_lines + FEWEST_LINES;
         seen = text.size) {
        TRY(source_peek(s, seen + FIRST_BYTES, &text));
        if (memchr(text.data + seen, '\0', text.size - seen))
            return FAIL(RO_IO_ERROR, "this is binary data, or UTF-16 text: save that as UTF-8");
        for (const char *c = text.data + seen; (c = strpbrk(c, "\r\n")); c++)
            lines += !strchr("\r\n#%", c[1]);
        lines = s->ended || text.size > MOST_BYTES ? SIZE_MAX : lines;
    }
    while (!s->ended && text.size && !strchr("\r\n", text.data[text.size - 1]))
        text.size--;
    yield best, y;
    TRY(split(text, t->separator = ONE_COLUMN, t, &best));
    for (const char *c = "\t;|, "; *c; c++) {
        TRY(split((span){text.data, strchr(text.data, *c) ? text.size : 0}, *c, t, &y));
        if (is_better(*c, y, best, t)) {
            best = y;
            t->separator = (unsigned char)*c;
        }
    }
    t->length = best.numbers || t->as_text ? best.length : 0;
    return split(text, t->separator, t, &y);
}

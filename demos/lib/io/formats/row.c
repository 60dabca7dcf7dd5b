/* The rows of a text table, split into cells by libcsv. */
#include "io/formats/table.h"

#include <csv.h>
#include <fnmatch.h>
#include <string.h>

enum { MOST_CELLS = 1 << 24, LONGEST_CELL = 1 << 20 };

typedef struct {
    struct csv_parser parser;
    row *row;
    char decimal_mark;
    size_t size; /* of the cells' texts, which go one after another, each with its NUL */
    bool ended, full;
} splitter;

static void on_cell(void *field, size_t size, void *data)
{
    splitter *p = data;
    row *r = p->row;
    const char *start = field;
    for (; size && *start == ' '; size--) /* libcsv trims only outside quotes */
        start++;
    while (size && start[size - 1] == ' ')
        size--;
    p->full |=
        r->count == MOST_CELLS ||
        reserve_block((void **)&r->cells, &r->cell_capacity, r->count + 1, sizeof(cell)) != RO_OK ||
        reserve_block((void **)&r->text, &r->text_capacity, r->count + 1, sizeof(char *)) != RO_OK;
    if (p->full || (!size && csv_get_delim(&p->parser) == BLANKS))
        return;
    char *text = r->text[r->count] = r->bytes + p->size;
    for (size_t i = 0; i < size; i++) /* faster than memcpy on cells so short */
        text[i] = start[i];
    text[size] = '\0';
    p->size += size + 1;
    const cell c = r->cells[r->count++] = read_cell(text, p->decimal_mark);
    r->numbers += is_number(c.kind);
    r->texts += c.kind == CELL_TEXT;
    r->filled = size ? r->count : r->filled;
}

static void on_row_end(int terminator, void *data)
{
    (void)terminator;
    ((splitter *)data)->ended = true;
}

/* Splits a line, and the lines after it while a quote is open. */
static ro_status split(source *s, span line, splitter *p, row *r)
{
    for (size_t size = 0, quotes = 0; line.data;) {
        size += line.size + 1;
        TRY(reserve_block((void **)&r->bytes, &r->byte_capacity, size, 1));
        for (size_t j = 0; j < r->count; j++) /* the bytes may have moved */
            r->text[j] = j ? strchr(r->text[j - 1], '\0') + 1 : r->bytes;
        for (char *c = line.data; csv_get_delim(&p->parser) == BLANKS && (c = strchr(c, '\t'));)
            *c = ' ';
        csv_set_blk_size(&p->parser, line.size + 1); /* room for any cell, in one allocation */
        if (csv_parse(&p->parser, line.data, line.size, on_cell, on_row_end, p) != line.size ||
            csv_parse(&p->parser, "\n", 1, on_cell, on_row_end, p) != 1 || p->full)
            return r->count < MOST_CELLS ? FAIL_MEMORY() : FAIL(RO_IO_ERROR, "too many cells");
        if (p->ended || r->marked)
            return RO_OK;
        for (const char *c = line.data; (c = strchr(c, '"')); c++)
            quotes++;
        if (quotes % 2 == 0 || size > p->size + LONGEST_CELL)
            return FAIL(RO_IO_ERROR, "a quote does not close at the end of its cell");
        TRY(source_line(s, &line));
    }
    return FAIL(RO_IO_ERROR, "a quote is never closed; is the file cut off?");
}

ro_status row_read(source *s, int separator, const read_request *request, row *r)
{
    for (r->filled = 0; r->filled == 0;) {
        r->count = r->numbers = r->texts = 0;
        span line;
        TRY(source_line(s, &line));
        if (!line.data)
            return RO_OK;
        const char *text = line.data + strspn(line.data, " \t");
        const size_t mark = strspn(text, text[0] && text[1] == text[0] ? "#%/`" : "#%");
        r->line = s->line;
        r->marked = mark > 0 && request->comments != NO;
        /* A blank follows the mark of a plain comment; but "# 7,1.5" may be a sample. */
        const bool prose =
            strchr(" ", text[mark]) && fnmatch(" [0-9]*[,;\t]*[0-9]*", text + mark, 0);
        if (r->marked && (prose || request->comments == YES)) {
            s->comments++;
            continue;
        }
        splitter p = {.row = r, .decimal_mark = request->decimal_mark};
        csv_init(&p.parser, CSV_REPALL_NL);
        csv_set_delim(&p.parser, (unsigned char)separator);
        const ro_status status = split(s, line, &p, r);
        csv_free(&p.parser);
        if (status != RO_OK)
            return FAIL(status, "line %zu: %s", r->line, ro_last_error());
    }
    r->marked &= r->cells[0].kind != CELL_MISSING; /* as #N/A is */
    return RO_OK;
}

#include "io/formats/row.h"

#include "cli/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 1 << 24, LONGEST_CELL = 1 << 20 };

static ro_status take_cell(row *r, const char *field, size_t size)
{
    if (r->count == MOST_CELLS)
        return FAIL(RO_IO_ERROR, "a row has more than %d cells", MOST_CELLS);
    TRY(reserve_block((void **)&r->cells, &r->cell_capacity, r->count + 1, sizeof *r->cells));
    TRY(reserve_block((void **)&r->text, &r->text_capacity, r->text_size + size + 1, 1));
    for (; size && *field == ' '; size--) /* libcsv trims only outside quotes */
        field++;
    while (size && field[size - 1] == ' ')
        size--;
    char *text = memcpy(r->text + r->text_size, size ? field : "", size);
    text[size] = '\0';

    cell *c = &r->cells[r->count++];
    *c = read_cell(text, r->decimal_mark);
    c->start = r->text_size;
    r->text_size += size + 1;
    r->numbers += is_number(c->kind);
    r->texts += c->kind == CELL_TEXT;
    r->filled = size ? r->count : r->filled;
    return RO_OK;
}

static void on_cell(void *field, size_t size, void *data)
{
    row *r = data;
    if (r->status == RO_OK && (size || r->separator != BLANKS))
        r->status = take_cell(r, field, size);
}

static void on_row_end(int terminator, void *data)
{
    (void)terminator;
    ((row *)data)->quote_open = false;
}

static ro_status split_line(row *r, span line)
{
    for (char *c = line.data; r->separator == BLANKS && (c = strchr(c, '\t'));)
        *c = ' ';
    r->quote_open = true;
    /* Under a wrong separator the line is one cell, for which the buffer grows by this much. */
    csv_set_blk_size(&r->parser, csv_get_buffer_size(&r->parser) + size_min(line.size, 4096) + 1);
    if (csv_parse(&r->parser, line.data, line.size, on_cell, on_row_end, r) != line.size ||
        csv_parse(&r->parser, "\n", 1, on_cell, on_row_end, r) != 1)
        return FAIL_MEMORY();
    return r->status;
}

/* Splits a line, and the lines after it while a quote is open. */
static ro_status split_row(source *s, span line, row *r)
{
    TRY(split_line(r, line));
    for (size_t quotes = 0; r->quote_open && !r->marked;) {
        for (const char *c = line.data; (c = strchr(c, '"')); c++)
            quotes++;
        if (quotes % 2 == 0 || csv_get_buffer_size(&r->parser) > LONGEST_CELL)
            return FAIL(RO_IO_ERROR, "a quote does not close at the end of its cell");
        TRY(source_line(s, &line));
        if (!line.data)
            return FAIL(RO_IO_ERROR, "a quote is never closed; is the file cut off?");
        TRY(split_line(r, line));
    }
    return RO_OK;
}

static size_t comment_mark_length(const char *text)
{
    if (strncmp(text, "//", 2) == 0 || strncmp(text, "```", 3) == 0)
        return strspn(text, "/`");
    return starts_with_sheet_error(text) ? 0 : strspn(text, "#%");
}

/* What follows the mark of a plain comment, and not that of a name such as "#7" or "# 7". */
static bool is_prose(const char *text)
{
    int name = 0;
    sscanf(text, " %*[0-9]%*[,;\t]%n", &name);
    return strchr(" ", *text) && !name;
}

ro_status row_read(source *s, int separator, const read_request *request, row *r)
{
    r->decimal_mark = request->decimal_mark;
    do {
        if (r->quote_open || r->separator != separator) {
            csv_free(&r->parser);
            csv_init(&r->parser, CSV_REPALL_NL);
            csv_set_delim(&r->parser, (unsigned char)(r->separator = separator));
        }
        r->count = r->filled = r->numbers = r->texts = r->text_size = 0;
        r->status = RO_OK;
        span line;
        TRY(source_line(s, &line));
        if (!line.data)
            return RO_OK;
        const char *text = line.data + strspn(line.data, " \t");
        const size_t mark = request->comments == NO ? 0 : comment_mark_length(text);
        r->line = s->line;
        r->marked = mark > 0;
        r->quoted = *text == '"';
        if (r->marked && (request->comments == YES || is_prose(text + mark))) {
            s->comments++;
            continue;
        }
        const ro_status status = split_row(s, line, r);
        if (status != RO_OK)
            return FAIL(status, "line %zu: %s", r->line, ro_last_error());
    } while (r->filled == 0);
    return RO_OK;
}

void row_free(row *r)
{
    csv_free(&r->parser);
    free(r->cells);
    free(r->text);
}

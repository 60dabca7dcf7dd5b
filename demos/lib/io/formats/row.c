#include "io/formats/row.h"

#include "cli/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 1 << 24, LONGEST_CELL = 1 << 20 };

bool is_comment(span line)
{
    const char *text = line.data + strspn(line.data, " \t");
    if (*text == '#')
        return !starts_with_sheet_error(text);
    return *text == '%' || strncmp(text, "//", 2) == 0 || strncmp(text, "```", 3) == 0;
}

static ro_status make_room(row *r, size_t text_size)
{
    if (r->count == MOST_CELLS)
        return FAIL(RO_IO_ERROR, "a row has more than %d cells", MOST_CELLS);
    if (r->count == r->cell_capacity) {
        void *cells = r->cells;
        TRY(resize_block(&cells, 2 * r->count + 16, sizeof *r->cells));
        r->cells = cells;
        r->cell_capacity = 2 * r->count + 16;
    }
    if (r->text_size + text_size > r->text_capacity) {
        void *text = r->text;
        TRY(resize_block(&text, 2, r->text_size + text_size));
        r->text = text;
        r->text_capacity = 2 * (r->text_size + text_size);
    }
    return RO_OK;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* The next `size` bytes of the row's text become a cell, for which there is room. */
static void take_cell(row *r, size_t size)
{
    char *text = r->text + r->text_size;
    r->text_size += size + 1;
    for (; size && is_blank(*text); size--) /* libcsv trims only outside quotes */
        text++;
    while (size && is_blank(text[size - 1]))
        size--;
    text[size] = '\0';

    cell *c = &r->cells[r->count++];
    c->start = (size_t)(text - r->text);
    c->value = 0;
    c->kind = read_cell(text, r->kinds_only && r->count > 1 ? NULL : &c->value);
    r->numbers += is_number(c->kind);
    r->texts += c->kind == CELL_TEXT;
    if (c->kind != CELL_EMPTY)
        r->filled = r->count;
}

static void add_cell(void *field, size_t size, void *data)
{
    row *r = data;
    if (r->status != RO_OK || (size == 0 && r->separator == BLANKS) ||
        (r->status = make_room(r, size + 1)) != RO_OK)
        return;
    if (size)
        memcpy(r->text + r->text_size, field, size);
    take_cell(r, size);
}

static void end_row(int terminator, void *data)
{
    (void)terminator;
    ((row *)data)->quote_open = false;
}

static void restart(row *r, char separator)
{
    if (r->quote_open || r->separator != separator) {
        csv_free(&r->parser);
        csv_init(&r->parser, CSV_REPALL_NL);
        csv_set_delim(&r->parser, (unsigned char)separator);
    }
    r->separator = separator;
    r->count = r->filled = r->numbers = r->texts = r->text_size = 0;
    r->status = RO_OK;
}

/* A line without quotes needs no parser, and most files have no other kind. */
static bool is_plain(span line, char separator)
{
    return separator != BLANKS && memchr(line.data, separator, line.size) &&
           !memchr(line.data, '"', line.size);
}

static ro_status split_plain(row *r, span line)
{
    r->quote_open = false;
    TRY(make_room(r, line.size + 1));
    memcpy(r->text, line.data, line.size);
    for (size_t end = 0; end <= line.size; end++)
        if (end == line.size || line.data[end] == r->separator) {
            TRY(make_room(r, 0));
            take_cell(r, end - r->text_size);
        }
    return RO_OK;
}

ro_status row_split(row *r, span line, char separator, bool continued)
{
    if (!continued)
        restart(r, separator);
    if (!continued && is_plain(line, separator))
        return split_plain(r, line);
    r->quote_open = true;
    for (const char *c = line.data, *end = c + line.size; c <= end;) {
        /* libcsv has one separator, so among blanks it is shown each tab as a space. */
        const size_t size = separator == BLANKS ? strcspn(c, "\t") : line.size;
        /* Under the wrong separator a line is one cell, for which its buffer grows by this much. */
        csv_set_blk_size(&r->parser,
                         csv_get_buffer_size(&r->parser) + size_min(size, LONGEST_CELL / 16) + 128);
        if (csv_parse(&r->parser, c, size, add_cell, end_row, r) != size ||
            csv_parse(&r->parser, c + size < end ? " " : "\n", 1, add_cell, end_row, r) != 1)
            return FAIL_MEMORY();
        c += size + 1;
    }
    if (r->quote_open && csv_get_buffer_size(&r->parser) > LONGEST_CELL)
        return FAIL(RO_IO_ERROR, "a quote is still open after %d bytes", LONGEST_CELL);
    return r->status;
}

void row_free(row *r)
{
    csv_free(&r->parser);
    free(r->cells);
    free(r->text);
}

#include "config.h"

#include "io/text_table.h"

#include "cli/memory.h"
#include "io/formats/cell.h"
#include "io/formats/formats.h"

#include <stdlib.h>

#if HAVE_CSV
#include "io/formats/table.h"

static ro_status take_rows(source *s, table *l, text_table *t)
{
    TRY(find_layout(s, l));
    *t = (text_table){.width = l->width, .headings = l->names, .separator = (char)l->separator};
    l->names = (text_list){0};
    row *r = l->rows;
    for (size_t capacity = 0; l->width; t->rows++) {
        TRY(read_data_row(s, l, r));
        if (!r->count)
            break;
        TRY(reserve_block((void **)&t->lines, &capacity, t->rows + 1, sizeof *t->lines));
        t->lines[t->rows] = r->line;
        for (size_t j = 0; j < t->width; j++)
            TRY(text_list_add(&t->cells, j < r->count ? r->text[j] : ""));
    }
    return RO_OK;
}

ro_status read_text_table(source *s, const char *headings, bool ragged, text_table *t)
{
    table l = {&(read_request){0}, headings, .as_text = true, .ragged = ragged};
    const ro_status status = take_rows(s, &l, t);
    table_free(&l);
    return status;
}
#else
ro_status read_text_table(source *s, const char *headings, bool ragged, text_table *t)
{
    (void)headings, (void)ragged, (void)t;
    return read_table(s, NULL, NULL);
}
#endif

ro_status text_table_read(const char *path, const char *headings, bool ragged, text_table *t)
{
    *t = (text_table){0};
    source s;
    TRY(source_open(&s, path));
    const ro_status status = read_text_table(&s, headings, ragged, t);
    source_close(&s);
    return blame(input_name(path), status);
}

void text_table_free(text_table *t)
{
    text_list_free(&t->headings);
    text_list_free(&t->cells);
    free(t->lines);
    *t = (text_table){0};
}

size_t text_table_find(const text_table *t, const char *headings)
{
    for (size_t j = 0; j < t->headings.count; j++)
        if (text_is_among(t->headings.items[j], headings))
            return j;
    return t->width;
}

ro_status text_table_number(const text_table *t, size_t row_index, size_t column, double *value)
{
    const char *text = text_table_cell(t, row_index, column);
    const cell c = read_cell(text, 0);
    *value = c.value;
    if (is_number(c.kind) && (c.kind != CELL_COMMA_GROUP || t->separator == ';'))
        return RO_OK;
    return FAIL(RO_IO_ERROR, "line %zu, column %zu: '%.40s' is not a plain number",
                t->lines[row_index], column + 1, text);
}

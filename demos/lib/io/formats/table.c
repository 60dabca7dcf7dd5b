/* Text tables of numbers: CSV, TSV and blank-separated, as people save them.
 *
 * Which columns are data, and whether a cell is at fault, depends on every row. So the reader of a
 * shard surveys them all, keeping none, and then goes back for its own. */
#include "io/formats/table.h"

#include <stdlib.h>
#include <string.h>

enum { CHECKED_ROWS = 2000 }; /* so many first rows, and the last ones, may end a subtotal */

static ro_status keep_values(table *t, const row *r, size_t index, array *a)
{
    TRY(reserve_block((void **)&a->values, &t->capacity, index + 1, t->width * sizeof(double)));
    for (size_t j = 0; j < t->width; j++)
        a->values[index * t->width + j] = r->cells[j].value;
    return RO_OK;
}

static ro_status take_sample(table *t, const row *r, bool checked, array *a)
{
    annotations *notes = t->request->annotations;
    TRY(t->request->shards <= 1 ? keep_values(t, r, t->count, a) : RO_OK);
    TRY(t->request->row_names ? text_list_add(&notes->rows, r->text[0]) : RO_OK);
    TRY(t->labels < t->width ? text_list_add(&notes->labels, r->text[t->labels]) : RO_OK);
    t->count++;
    survey(t->columns, r, 0, t->width);
    return checked && t->request->summaries != NO ? check_no_summary(t, r) : RO_OK;
}

/* The last rows wait, as they may sum up the others. */
static ro_status take_samples(source *s, table *t, array *a)
{
    row *last = t->rows + PREVIEW_ROWS;
    size_t held = 0;
    for (;; held += held < HELD_ROWS) {
        TRY(read_data_row(s, t, &last[held]));
        if (!last[held].count)
            break;
        if (held == HELD_ROWS) {
            const row oldest = last[0];
            memmove(last, last + 1, held * sizeof *last);
            last[held] = oldest;
            TRY(take_sample(t, &oldest, t->count < CHECKED_ROWS, a));
        }
    }
    size_t samples = held;
    TRY(t->request->summaries == NO ? RO_OK : drop_summaries(t, last, &samples));
    if (samples < held)
        note("%s: left out line %zu%s up the others", s->name, last[samples].line,
             samples + 1 == held ? ", which sums" : " and those after it, which sum");
    for (size_t i = 0; i < samples; i++)
        TRY(take_sample(t, &last[i], true, a));
    return RO_OK;
}

static ro_status read_shard(source *s, table *t, array *a)
{
    for (size_t i = 0; i < a->first + a->shape[0]; i++) {
        TRY(read_data_row(s, t, t->rows));
        if (!t->rows->count)
            return FAIL(RO_IO_ERROR, "the file changed while it was read");
        TRY(i >= a->first ? keep_values(t, t->rows, i - a->first, a) : RO_OK);
    }
    return RO_OK;
}

static ro_status fill(source *s, const read_request *request, table *t, array *a)
{
    TRY(find_layout(s, t));
    const size_t position = s->position, line = s->line;
    if (!(t->columns = calloc(2 * t->width + 1, sizeof(column))))
        return FAIL_MEMORY();
    t->labels = request->label_column ? find_column(t, request->label_column) : SIZE_MAX;
    if (t->width && t->labels == t->width && !request->headings)
        return FAIL(RO_IO_ERROR, "no column is headed '%s', for the labels", request->label_column);
    TRY(t->width ? take_samples(s, t, a) : RO_OK);
    if (!t->count)
        return FAIL(RO_IO_ERROR, "no row of numbers is found; see --header and --decimal");
    if (line)
        note(line == 1 ? "%s: line 1 is a header" : "%s: lines 1 to %zu are a header", s->name,
             line);
    if (s->comments)
        note("%s: passed over %zu comment line%s among the data", s->name, s->comments,
             s->comments == 1 ? "" : "s");
    TRY(pick_columns(t, s->name));
    if (t->columns->wanted)
        text_list_free(&request->annotations->rows);
    for (size_t k = 0; k < t->picked_count && t->names.count; k++)
        TRY(text_list_add(&request->annotations->columns, t->names.items[t->picked[k]]));
    *a = (array){2, {t->count, t->picked_count}, a->values, .stored = a->stored};
    array_choose_shard(a, request);
    if (request->shards > 1) {
        TRY(source_return(s, position, line));
        TRY(read_shard(s, t, a));
    }
    return keep_columns(a, t->width, t->picked);
}

ro_status read_table(source *s, const read_request *request, array *a)
{
    table t = {request, .headings = LABEL_HEADINGS};
    const ro_status status = fill(s, request, &t, a);
    table_free(&t);
    return status;
}

void table_free(table *t)
{
    for (row *r = t->rows; r <= t->rows + PREVIEW_ROWS + HELD_ROWS; r++) {
        free(r->cells);
        free(r->text);
        free(r->bytes);
    }
    text_list_free(&t->names);
    free(t->columns);
    free(t->picked);
}

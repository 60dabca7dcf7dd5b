/* Text tables of numbers: CSV, TSV and blank-separated, as people save them.
 *
 * Which columns are data, and whether a cell is at fault, depends on every row. So the reader of a
 * shard surveys them all, keeping none, and then goes back for its own. */
#include "cli/memory.h"
#include "io/formats/columns.h"
#include "io/formats/formats.h"

#include <stdlib.h>

enum { HELD = 8 }; /* the last rows wait, as they may sum up the others */

typedef struct {
    layout layout;
    survey survey;
    row held[HELD + 1];
    size_t capacity, label_column;
} table;

static ro_status keep_values(table *t, const row *r, size_t index, array *a)
{
    const size_t width = t->layout.width;
    TRY(reserve_block((void **)&a->values, &t->capacity, index + 1, width * sizeof(double)));
    for (size_t j = 0; j < width; j++)
        a->values[index * width + j] = r->cells[j].value;
    return RO_OK;
}

static ro_status take_row(table *t, const row *r, array *a)
{
    const read_request *request = t->layout.request;
    if (request->shards <= 1)
        TRY(keep_values(t, r, t->survey.rows, a));
    if (request->row_names)
        TRY(text_list_add(&request->annotations->rows, row_text(r, 0)));
    if (t->label_column < t->layout.width)
        TRY(text_list_add(&request->annotations->labels, row_text(r, t->label_column)));
    return survey_row(&t->survey, r);
}

/* Takes the held rows up to the first from which all sum up those above. */
static ro_status take_last_rows(table *t, size_t count, const char *file, array *a)
{
    const answer wish = t->layout.request->summaries;
    const row *rest[HELD];
    bool doubt = false;
    for (size_t i = 0; i < count; i++)
        rest[i] = &t->held[(t->survey.rows + i) % (HELD + 1)];
    for (size_t i = 0; i < count; i++) {
        const answer summaries = wish == NO ? NO : are_summaries(&t->survey, count - i, rest + i);
        if (summaries == YES || (summaries == UNSAID && wish == YES)) {
            note("%s: left out line %zu%s up the others", file, rest[i]->line,
                 i + 1 == count ? ", which sums" : " and those after it, which sum");
            return RO_OK;
        }
        doubt |= summaries == UNSAID;
        TRY(take_row(t, rest[i], a));
    }
    return doubt ? RO_IO_ERROR : RO_OK;
}

static ro_status take_rows(source *s, table *t, array *a)
{
    for (size_t count = 0;; count++) {
        row *r = &t->held[count % (HELD + 1)];
        TRY(read_data_row(s, &t->layout, r));
        if (!r->count)
            return take_last_rows(t, count - t->survey.rows, s->name, a);
        if (count >= HELD)
            TRY(take_row(t, &t->held[t->survey.rows % (HELD + 1)], a));
    }
}

static ro_status read_shard(source *s, table *t, array *a)
{
    for (size_t i = 0; i < a->first + a->shape[0]; i++) {
        TRY(read_data_row(s, &t->layout, t->held));
        if (!t->held->count)
            return FAIL(RO_IO_ERROR, "the file changed while it was read");
        if (i >= a->first)
            TRY(keep_values(t, t->held, i - a->first, a));
    }
    return RO_OK;
}

static ro_status annotate(const table *t, annotations *notes)
{
    if (t->survey.columns->wanted)
        text_list_free(&notes->rows);
    for (size_t k = 0; k < t->survey.picked_count && t->layout.names.count; k++)
        TRY(text_list_add(&notes->columns, t->layout.names.items[t->survey.picked[k]]));
    return RO_OK;
}

static ro_status fill(source *s, const read_request *request, table *t, array *a)
{
    const layout *l = &t->layout;
    TRY(find_layout(s, &t->layout));
    const size_t position = s->position, line = s->line;
    if (!(t->survey.columns = calloc(l->width + 1, sizeof(column))))
        return FAIL_MEMORY();
    t->label_column = request->label_column ? find_column(l, request->label_column) : SIZE_MAX;
    if (l->width && t->label_column == l->width && !request->headings)
        return FAIL(RO_IO_ERROR, "no column is headed '%s', for the labels", request->label_column);
    TRY(l->width ? take_rows(s, t, a) : RO_OK);
    if (!t->survey.rows)
        return FAIL(
            RO_IO_ERROR,
            "no row of numbers is found; if the header is long, give its lines with --header");
    if (line)
        note(line == 1 ? "%s: line 1 is a header" : "%s: lines 1 to %zu are a header", s->name,
             line);
    if (s->comments)
        note("%s: passed over %zu comment line%s among the data", s->name, s->comments,
             s->comments == 1 ? "" : "s");
    TRY(pick_columns(&t->survey, s->name));
    TRY(request->summaries == NO ? RO_OK : check_no_total(&t->survey));
    TRY(annotate(t, request->annotations));
    a->rank = 2;
    a->shape[0] = t->survey.rows;
    a->shape[1] = t->survey.picked_count;
    array_choose_shard(a, request);
    if (request->shards > 1) {
        TRY(source_return(s, position, line));
        TRY(read_shard(s, t, a));
    }
    return keep_columns(a, l->width, t->survey.picked);
}

ro_status read_table(source *s, const read_request *request, array *a)
{
    table t = {.layout = {.request = request, .headings = LABEL_HEADINGS},
               .survey.layout = &t.layout};
    const ro_status status = fill(s, request, &t, a);
    for (size_t i = 0; i <= HELD; i++)
        row_free(&t.held[i]);
    text_list_free(&t.layout.names);
    free(t.survey.columns);
    free(t.survey.keys);
    free(t.survey.picked);
    return status;
}

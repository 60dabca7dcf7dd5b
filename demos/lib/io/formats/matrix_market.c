/* MatrixMarket, sparse or dense. */
#include "cli/text.h"
#include "io/formats/cell.h"
#include "io/formats/entries.h"
#include "io/formats/formats.h"

#include <math.h>
#include <string.h>

typedef struct {
    bool sparse, pattern;
    double mirror[2]; /* the parts of a_ji over those of a_ij; 0 for a general matrix */
    bool sides[2];    /* entries were listed below, and above, the diagonal */
} banner;

static ro_status read_banner(source *s, banner *b, array *a)
{
    span line;
    do
        TRY(source_line(s, &line));
    while (line.data && !text_contains(line.data, "MatrixMarket"));
    const char *text = line.data ? line.data : "";
    a->is_complex = text_contains(text, "complex");
    b->sparse = text_contains(text, "coordinate");
    b->pattern = text_contains(text, "pattern");
    b->mirror[0] = text_contains(text, "skew") ? -1 : !text_contains(text, "general");
    b->mirror[1] = text_contains(text, "hermitian") ? -1 : b->mirror[0];
    if (!b->sparse && (b->pattern || !text_contains(text, "array")))
        return FAIL(RO_IO_ERROR, "the banner names neither the coordinate nor the array format");
    if (b->mirror[0] != 0 && !text_contains(text, "symmetric") && !text_contains(text, "hermitian"))
        return FAIL(RO_IO_ERROR, "the banner says neither general nor symmetric");
    return RO_OK;
}

/* The next line that is no comment; line->data is NULL at the end. */
static ro_status next_line(source *s, span *line)
{
    do
        TRY(source_line(s, line));
    while (line->data && strchr("%", line->data[strspn(line->data, " \t")]));
    return RO_OK;
}

static ro_status read_numbers(source *s, size_t count, double numbers[4])
{
    span line;
    TRY(next_line(s, &line));
    if (!line.data)
        return FAIL(RO_IO_ERROR, "the file is cut off after line %zu", s->line);
    size_t found = 0;
    char *rest;
    for (char *word = strtok_r(line.data, " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest), found++)
        if (found < count && isnan(numbers[found] = read_cell(word, 0).value))
            return FAIL(RO_IO_ERROR, "line %zu: '%.40s' is not a finite number", s->line, word);
    if (found != count)
        return FAIL(RO_IO_ERROR, "line %zu has %zu numbers, not %zu", s->line, found, count);
    return RO_OK;
}

static bool is_whole(double value, double least, double most)
{
    return value >= least && value <= most && value == floor(value);
}

static ro_status add_entry(const banner *b, size_t i, size_t j, const double value[2], entries *e)
{
    TRY(entries_add(e, i, j, value));
    if (b->mirror[0] == 0 || i == j)
        return RO_OK;
    return entries_add(e, j, i, (double[]){b->mirror[0] * value[0], b->mirror[1] * value[1]});
}

static ro_status read_sparse(source *s, banner *b, size_t count, entries *e)
{
    const array *a = e->matrix;
    while (count--) {
        double entry[4] = {0, 0, 1};
        TRY(read_numbers(s, b->pattern ? 2 : 3U + a->is_complex, entry));
        if (!is_whole(entry[0], 1, (double)a->total) || !is_whole(entry[1], 1, (double)a->shape[1]))
            return FAIL(RO_IO_ERROR, "line %zu: (%g, %g) is outside the %zu x %zu matrix", s->line,
                        entry[0], entry[1], a->total, a->shape[1]);
        b->sides[entry[0] < entry[1]] |= entry[0] != entry[1];
        if (b->mirror[0] != 0 && b->sides[0] && b->sides[1])
            return FAIL(RO_IO_ERROR,
                        "line %zu: both triangles are listed, so the banner must say general",
                        s->line);
        TRY(add_entry(b, (size_t)entry[0] - 1, (size_t)entry[1] - 1, entry + 2, e));
    }
    return RO_OK;
}

static ro_status read_dense(source *s, const banner *b, entries *e)
{
    const array *a = e->matrix;
    for (size_t j = 0; j < a->shape[1]; j++)
        for (size_t i = b->mirror[0] != 0 ? j + (b->mirror[0] < 0) : 0; i < a->total; i++) {
            double entry[4] = {0};
            TRY(read_numbers(s, 1U + a->is_complex, entry));
            TRY(add_entry(b, i, j, entry, e));
        }
    return RO_OK;
}

ro_status read_matrix_market(source *s, const read_request *request, array *a)
{
    banner b = {0};
    TRY(read_banner(s, &b, a));
    double sizes[4] = {0};
    TRY(read_numbers(s, b.sparse ? 3 : 2, sizes));
    if (!is_whole(sizes[0], 1, 0x1p53) || !is_whole(sizes[1], 1, 0x1p53) ||
        !is_whole(sizes[2], 0, 0x1p53) || (b.mirror[0] != 0 && sizes[0] != sizes[1]))
        return FAIL(RO_IO_ERROR, "line %zu gives no valid size", s->line);
    const double fewest_lines = b.sparse ? sizes[2] : (sizes[0] - 1) * sizes[1] / 2;
    if (fewest_lines > (double)s->size)
        return FAIL(RO_IO_ERROR, "line %zu claims more entries than the file holds", s->line);
    a->rank = 2;
    a->shape[0] = (size_t)sizes[0];
    a->shape[1] = (size_t)sizes[1];
    array_choose_shard(a, request);
    entries e;
    TRY(entries_begin(&e, a, b.sparse && request->sparse));
    TRY(entries_end(&e,
                    b.sparse ? read_sparse(s, &b, (size_t)sizes[2], &e) : read_dense(s, &b, &e)));
    span line;
    TRY(next_line(s, &line));
    if (line.data)
        return FAIL(RO_IO_ERROR, "line %zu is past the entries that the header claims", s->line);
    return RO_OK;
}

/* MatrixMarket, sparse or dense, as a dense matrix. */
#include "cli/text.h"
#include "io/formats/cell.h"
#include "io/formats/formats.h"

#include <math.h>
#include <string.h>

typedef struct {
    bool sparse, pattern;
    int mirror; /* a_ji = mirror * a_ij; 0 for a general matrix */
} banner;

static ro_status read_banner(source *s, banner *b)
{
    span line;
    TRY(source_line(s, &line));
    const char *text = line.data ? line.data : "";
    if (text_contains(text, "complex"))
        return FAIL(RO_IO_ERROR, "the matrix is complex, and only real numbers are read");
    b->sparse = text_contains(text, "coordinate");
    b->pattern = text_contains(text, "pattern");
    b->mirror = text_contains(text, "skew") ? -1 : !text_contains(text, "general");
    if (!b->sparse && (b->pattern || !text_contains(text, "array")))
        return FAIL(RO_IO_ERROR, "line 1 names neither the coordinate nor the array format");
    if (b->mirror && !text_contains(text, "symmetric") && !text_contains(text, "hermitian"))
        return FAIL(RO_IO_ERROR, "line 1 says neither general nor symmetric");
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

static ro_status read_numbers(source *s, size_t count, double numbers[3])
{
    span line;
    TRY(next_line(s, &line));
    if (!line.data)
        return FAIL(RO_IO_ERROR, "the file is cut off after line %zu", s->line);
    size_t found = 0;
    for (char *rest = line.data, *word; (word = strtok_r(NULL, " \t", &rest)); found++)
        if (found < count && !is_number(read_cell(word, &numbers[found])))
            return FAIL(RO_IO_ERROR, "line %zu: '%.40s' is not a finite number", s->line, word);
    if (found != count)
        return FAIL(RO_IO_ERROR, "line %zu has %zu numbers, not %zu", s->line, found, count);
    return RO_OK;
}

static bool is_whole(double value, double least, double most)
{
    return value >= least && value <= most && value == floor(value);
}

static void add_to_shard(size_t i, size_t j, double value, array *a)
{
    if (i >= a->first && i - a->first < a->shape[0])
        a->values[(i - a->first) * a->shape[1] + j] += value;
}

static void add_entry(const banner *b, size_t i, size_t j, double value, array *a)
{
    add_to_shard(i, j, value, a);
    if (b->mirror && i != j)
        add_to_shard(j, i, b->mirror * value, a);
}

static ro_status read_sparse(source *s, const banner *b, size_t entries, array *a)
{
    while (entries--) {
        double entry[3] = {0, 0, 1};
        TRY(read_numbers(s, b->pattern ? 2 : 3, entry));
        if (!is_whole(entry[0], 1, (double)a->total) || !is_whole(entry[1], 1, (double)a->shape[1]))
            return FAIL(RO_IO_ERROR, "line %zu: (%g, %g) is outside the %zu x %zu matrix", s->line,
                        entry[0], entry[1], a->total, a->shape[1]);
        add_entry(b, (size_t)entry[0] - 1, (size_t)entry[1] - 1, entry[2], a);
    }
    return RO_OK;
}

static ro_status read_dense(source *s, const banner *b, array *a)
{
    for (size_t j = 0; j < a->shape[1]; j++)
        for (size_t i = b->mirror ? j + (b->mirror < 0) : 0; i < a->total; i++) {
            double entry[3] = {0};
            TRY(read_numbers(s, 1, entry));
            add_entry(b, i, j, entry[0], a);
        }
    return RO_OK;
}

ro_status read_matrix_market(source *s, const read_request *request, array *a)
{
    banner b;
    TRY(read_banner(s, &b));
    double sizes[3] = {0};
    TRY(read_numbers(s, b.sparse ? 3 : 2, sizes));
    if (!is_whole(sizes[0], 1, 0x1p53) || !is_whole(sizes[1], 1, 0x1p53) ||
        !is_whole(sizes[2], 0, 0x1p53) || (b.mirror && sizes[0] != sizes[1]))
        return FAIL(RO_IO_ERROR, "line %zu gives no valid size", s->line);
    const double fewest_lines = b.sparse ? sizes[2] : (sizes[0] - 1) * sizes[1] / 2;
    if (fewest_lines > (double)s->size)
        return FAIL(RO_IO_ERROR, "line %zu claims more entries than the file holds", s->line);
    a->rank = 2;
    a->shape[0] = (size_t)sizes[0];
    a->shape[1] = (size_t)sizes[1];
    array_choose_shard(a, request);
    TRY(array_allocate(a));
    memset(a->values, 0, array_size(a) * sizeof *a->values);
    TRY(b.sparse ? read_sparse(s, &b, (size_t)sizes[2], a) : read_dense(s, &b, a));
    span line;
    TRY(next_line(s, &line));
    if (line.data)
        return FAIL(RO_IO_ERROR, "line %zu is past the entries that the header claims", s->line);
    return RO_OK;
}

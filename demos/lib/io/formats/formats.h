/* The readers behind array_read, and what they share. */
#ifndef DEMOS_IO_FORMATS_FORMATS_H
#define DEMOS_IO_FORMATS_FORMATS_H

#include "io/array.h"
#include "io/formats/source.h"
#include "io/text_table.h"

enum { BIG_ENDIAN_MACHINE = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

/* A reader fills the array with the request's shard, and never holds the others. The caller frees
 * the values after a failure too. The request has annotations. */
typedef ro_status (*reader_fn)(source *s, const read_request *request, array *a);

ro_status read_npy(source *s, const read_request *request, array *a);
ro_status read_npz(source *s, const read_request *request, array *a);
ro_status read_idx(source *s, const read_request *request, array *a);
ro_status read_matlab(source *s, const read_request *request, array *a);
ro_status read_matrix_market(source *s, const read_request *request, array *a);
ro_status read_table(source *s, const read_request *request, array *a);

/* The reader for what the source starts with; and array_read on an open source. */
ro_status choose_reader(source *s, reader_fn *reader);
ro_status read_source(source *s, const read_request *request, array *a);

ro_status read_text_table(source *s, const char *headings, bool ragged, text_table *t);

/* The first half of read_npy: sets the rank, the shape and the type. */
ro_status read_npy_header(source *s, const read_request *request, array *a, bool *column_major);

/* Sets order[k] to the place of the k-th wanted heading among those of a file. */
ro_status match_headings(const text_list *wanted, const text_list *headings, size_t *order);

/* Keeps the a->shape[1] columns in `order` of rows that are `width` long. */
ro_status keep_columns(array *a, size_t width, const size_t *order);

void write_npy_header(FILE *file, char kind, size_t size, const array *a);

static inline bool holds_text(const array *a)
{
    return a->stored.kind == 'U' || a->stored.kind == 'S';
}

/* Reads the shard of the packed elements that follow a header, which has set the rank, the shape
 * and the stored type. It holds no second copy. */
ro_status read_packed(source *s, bool column_major, const read_request *request, array *a);

bool element_type_is_known(element_type type);

/* `elements` are aligned, in this machine's byte order, and apart from `out`. */
void elements_to_doubles(element_type type, const void *elements, size_t count, double *out);

/* The row-major position of the entry that comes at `position` in column-major order. */
size_t row_major_position(size_t rank, const size_t *shape, size_t position);

#endif

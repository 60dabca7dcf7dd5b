/* The readers behind array_read, and what they share. */
#ifndef DEMOS_IO_FORMATS_FORMATS_H
#define DEMOS_IO_FORMATS_FORMATS_H

#include "io/array.h"
#include "io/formats/source.h"

enum { BIG_ENDIAN_MACHINE = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

/* A reader fills the array with the request's shard, and never holds the others. The caller frees
 * the values after a failure too. */
typedef ro_status (*reader_fn)(source *s, const read_request *request, array *a);

ro_status read_npy(source *s, const read_request *request, array *a);
ro_status read_idx(source *s, const read_request *request, array *a);
ro_status read_matlab(source *s, const read_request *request, array *a);
ro_status read_matrix_market(source *s, const read_request *request, array *a);
ro_status read_table(source *s, const read_request *request, array *a);

/* Reads the shard of the packed elements that follow a header, which has set the rank, the shape
 * and the stored type. It holds no second copy. */
ro_status read_packed(source *s, bool column_major, const read_request *request, array *a);

bool element_type_is_known(element_type type);

/* `elements` are aligned, in this machine's byte order, and apart from `out`. */
void elements_to_doubles(element_type type, const void *elements, size_t count, double *out);

/* The row-major position of the entry that comes at `position` in column-major order. */
size_t row_major_position(size_t rank, const size_t *shape, size_t position);

#endif

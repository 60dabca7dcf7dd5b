/* The bytes of a file or of standard input, unzipped if need be, with a look ahead. */
#ifndef DEMOS_IO_FORMATS_SOURCE_H
#define DEMOS_IO_FORMATS_SOURCE_H

#include "cli/report.h"

typedef struct {
    char *data;
    size_t size;
} span;

bool span_starts_with(span s, const char *prefix);

/* Gives up to `size` bytes, and none only at the end. */
typedef ro_status (*source_fn)(void *producer, char *out, size_t size, size_t *got);

typedef struct {
    const char *path, *name; /* to open it again, and for messages */
    int descriptor;
    struct gzFile_s *zipped; /* NULL without zlib */
    source_fn produce;       /* in place of the descriptor, or NULL */
    void *producer;
    size_t size;     /* of a plain regular file; otherwise SIZE_MAX */
    size_t position; /* the bytes taken so far */
    size_t line;     /* the lines taken so far */
    size_t comments; /* those of them that a reader of tables passed over */
    char *buffer;    /* buffer[start...end] is read and not yet taken */
    size_t start, end, capacity;
    bool ended;
} source;

ro_status source_open(source *s, const char *path);

/* A copy of some text as a source. */
ro_status source_open_text(source *s, span text);

void source_close(source *s);

/* Goes back to an earlier position and line, which a pipe cannot. */
ro_status source_return(source *s, size_t position, size_t line);

/* The next bytes, at least `size` unless the file ends, without taking them. A span is valid
 * until the next call. */
ro_status source_peek(source *s, size_t size, span *bytes);

/* Takes exactly `size` bytes, into `out` unless it is NULL. Fewer mean a cut-off file. */
ro_status source_read(source *s, void *out, size_t size);

/* Takes a line that ends in LF, CRLF or CR, and gives it with a NUL for its end. At the end of
 * the file line->data is NULL. */
ro_status source_line(source *s, span *line);

#endif

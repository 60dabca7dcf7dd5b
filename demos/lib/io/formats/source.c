#include "config.h"

#include "io/formats/source.h"

#include "cli/memory.h"
#include "cli/progress.h"
#include "io/array.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#if HAVE_ZLIB
#include <zlib.h>
#endif

enum { BLOCK = 1 << 16, LARGEST_READ = 1 << 24, LONGEST_LINE = 1 << 28 };

bool span_starts_with(span s, const char *prefix)
{
    return s.size >= strlen(prefix) && memcmp(s.data, prefix, strlen(prefix)) == 0;
}

static ro_status attach(source *s)
{
    struct stat about;
    if (fstat(s->descriptor, &about) != 0)
        return FAIL(RO_IO_ERROR, "%s", system_error());
    if (S_ISDIR(about.st_mode))
        return FAIL(RO_IO_ERROR, "this is a folder, not a file");
    if (S_ISREG(about.st_mode) && lseek(s->descriptor, 0, SEEK_CUR) == 0)
        s->size = (size_t)about.st_size;
#if HAVE_ZLIB
    if (!(s->zipped = gzdopen(s->descriptor, "rb")))
        return FAIL_MEMORY();
    if (!gzdirect(s->zipped))
        s->size = SIZE_MAX;
#endif
    return RO_OK;
}

ro_status source_open(source *s, const char *path)
{
    const bool standard = strcmp(path, "-") == 0;
    *s = (source){
        .path = standard ? "/dev/stdin" : path, .name = input_name(path), .size = SIZE_MAX};
    s->descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (s->descriptor < 0)
        return FAIL_SYSTEM(s->name);
    progress_begin("reading");
    const ro_status status = blame(s->name, attach(s));
    if (status != RO_OK)
        close(s->descriptor);
    return status;
}

ro_status source_open_text(source *s, span text)
{
    *s = (source){.descriptor = -1, .end = text.size, .ended = true};
    TRY(resize_block((void **)&s->buffer, text.size + 1, 1));
    memcpy(s->buffer, text.data, text.size);
    s->buffer[text.size] = '\0';
    return RO_OK;
}

void source_close(source *s)
{
    free(s->buffer);
    if (s->descriptor < 0)
        return;
#if HAVE_ZLIB
    gzclose(s->zipped);
#else
    close(s->descriptor);
#endif
    progress_erase();
}

ro_status source_return(source *s, size_t position, size_t line)
{
#if HAVE_ZLIB
    const bool moved = gzrewind(s->zipped) == 0;
#else
    const bool moved = lseek(s->descriptor, 0, SEEK_SET) == 0;
#endif
    if (!moved)
        return FAIL(RO_IO_ERROR, "a pipe cannot be read twice, as a shard needs: name a file");
    s->position = s->start = s->end = 0;
    s->ended = false;
    s->line = line;
    return source_read(s, NULL, position);
}

/* Reads up to `size` bytes past the buffer, and sets s->ended when there are none. */
static ro_status fetch(source *s, char *out, size_t size, size_t *got)
{
    if (s->produce) {
        TRY(s->produce(s->producer, out, size, got));
        s->ended = *got == 0;
        return RO_OK;
    }
    const unsigned wanted = size < LARGEST_READ ? (unsigned)size : LARGEST_READ;
#if HAVE_ZLIB
    const int count = gzread(s->zipped, out, wanted);
    int error;
    gzerror(s->zipped, &error);
    if (error == Z_MEM_ERROR)
        return FAIL_MEMORY();
    if (error != Z_OK && error != Z_ERRNO)
        return FAIL(RO_IO_ERROR, "the gzipped data are %s",
                    error == Z_BUF_ERROR ? "cut off" : "damaged");
#else
    const ssize_t count = read(s->descriptor, out, wanted);
#endif
    if (count < 0)
        return FAIL(RO_IO_ERROR, "%s", system_error());
    *got = (size_t)count;
    s->ended = count == 0;
    if (s->size != SIZE_MAX)
        progress_update((double)s->position / (double)s->size, "%s", s->name);
    return RO_OK;
}

ro_status source_peek(source *s, size_t size, span *bytes)
{
    while (s->end - s->start < size && !s->ended) {
        if (s->start)
            memmove(s->buffer, s->buffer + s->start, s->end - s->start);
        s->end -= s->start;
        s->start = 0;
        if (s->capacity <= s->end + BLOCK) {
            void *buffer = s->buffer;
            TRY(resize_block(&buffer, 2, s->end + BLOCK));
            s->buffer = buffer;
            s->capacity = 2 * (s->end + BLOCK);
        }
        size_t got;
        TRY(fetch(s, s->buffer + s->end, s->capacity - 1 - s->end, &got));
        s->end += got;
        s->buffer[s->end] = '\0';
    }
    *bytes = (span){s->buffer + s->start, s->end - s->start};
    return RO_OK;
}

static bool seek_forward(source *s, size_t size)
{
    if (s->produce || s->size == SIZE_MAX || size < BLOCK || s->position + size > s->size)
        return false;
#if HAVE_ZLIB
    return gzseek(s->zipped, (z_off_t)size, SEEK_CUR) >= 0;
#else
    return lseek(s->descriptor, (off_t)size, SEEK_CUR) >= 0;
#endif
}

/* Takes some of `size` bytes. A long run bypasses the buffer. */
static ro_status take_some(source *s, char *out, size_t size, size_t *got)
{
    *got = size;
    if (s->start == s->end && out && size >= BLOCK)
        return fetch(s, out, size, got);
    if (s->start == s->end && !out && seek_forward(s, size))
        return RO_OK;
    span bytes;
    TRY(source_peek(s, 1, &bytes));
    if (bytes.size < size)
        *got = bytes.size;
    if (out && *got)
        memcpy(out, bytes.data, *got);
    s->start += *got;
    return RO_OK;
}

ro_status source_read(source *s, void *out, size_t size)
{
    for (size_t done = 0, got; done < size; done += got) {
        TRY(take_some(s, out ? (char *)out + done : NULL, size - done, &got));
        if (got == 0)
            return FAIL(RO_IO_ERROR, "the file is cut off after %zu bytes", s->position);
        s->position += got;
    }
    return RO_OK;
}

ro_status source_line(source *s, span *line)
{
    span rest;
    size_t length = 0;
    do { /* until the byte after the line's end is in view, which tells CRLF from CR */
        if (length > LONGEST_LINE)
            return FAIL(RO_IO_ERROR, "line %zu is over %d bytes long", s->line + 1, LONGEST_LINE);
        TRY(source_peek(s, length + 2, &rest));
        length += strcspn(rest.data + length, "\r\n");
        if (length < rest.size && rest.data[length] == '\0')
            return FAIL(RO_IO_ERROR,
                        "line %zu holds a zero byte: this is binary data of no known format, or "
                        "UTF-16 text, which needs saving as UTF-8",
                        s->line + 1);
    } while (length + 2 > rest.size && !s->ended);

    *line = (span){rest.size ? rest.data : NULL, length};
    if (length < rest.size)
        length += rest.data[length] == '\r' && rest.data[length + 1] == '\n' ? 2 : 1;
    rest.data[line->size] = '\0';
    s->start += length;
    s->position += length;
    s->line += length > 0;
    return RO_OK;
}

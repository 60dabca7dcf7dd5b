#include "demos/support.h"

#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT: glibc declares it, and POSIX does not */

static char scratch[] = "/tmp/riemopt-test-XXXXXX";

void enter_scratch(void)
{
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
    silence_notes();
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

void leave_scratch(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void put_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void put_text(const char *path, const char *text)
{
    put_bytes(path, text, strlen(text));
}

void put_npy(const char *path, const char *type, bool column_major, const char *shape,
             const void *elements, size_t size)
{
    char header[128];
    snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", type,
             column_major ? "True" : "False", shape);
    FILE *file = fopen(path, "wb");
    cr_assert(file);
    fprintf(file, "\x93NUMPY%c%c%c%c%-117s\n", 1, 0, 118, 0, header);
    cr_assert(fwrite(elements, 1, size, file) == size && fclose(file) == 0);
}

const char *text_of(const char *path)
{
    static char text[1 << 16];
    FILE *file = fopen(path, "rb");
    cr_assert(file, "there is no file %s", path);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

int shell(const char *line)
{
    char *const arguments[] = {"sh",      "-c",         "PATH=$0:$PATH; eval \"$1\"",
                               BUILD_DIR, (char *)line, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, "out", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, "err", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    int outcome = -1;
    if (posix_spawn(&child, "/bin/sh", &actions, NULL, arguments, environ) == 0)
        waitpid(child, &outcome, 0);
    posix_spawn_file_actions_destroy(&actions);
    return WIFEXITED(outcome) ? WEXITSTATUS(outcome) : -1;
}

/* Every file is read whole, and again as each of three shards. */
enum { SHARDS = 3 };

static read_request shard_of(const read_request *request, size_t shard)
{
    read_request part = request ? *request : (read_request){0};
    part.shard = shard % SHARDS;
    part.shards = shard < SHARDS ? SHARDS : 0;
    return part;
}

/* Checks that the columns rise, and fills in the zeros. */
static void make_dense(array *a)
{
    double *dense = calloc(array_size(a) + 1, sizeof *dense);
    cr_assert(dense && a->row_starts && a->row_starts[0] == 0);
    for (size_t i = 0; i < a->shape[0]; i++)
        for (size_t k = a->row_starts[i]; k < a->row_starts[i + 1]; k++) {
            cr_assert(k == a->row_starts[i] || a->columns[k - 1] < a->columns[k]);
            dense[i * a->shape[1] + a->columns[k]] = a->values[k];
        }
    array_free(a);
    a->values = dense;
}

void expect_array(const char *path, const read_request *request, const char *shape,
                  const double *values, double tolerance)
{
    for (size_t shard = 0, next = 0; shard <= SHARDS; shard++) {
        const read_request part = shard_of(request, shard);
        array a;
        char text[SHAPE_TEXT_SIZE];
        cr_assert_eq(array_read(path, &part, &a), RO_OK, "%s\n%.200s", ro_last_error(),
                     text_of(path));
        cr_assert_str_eq(array_shape_text(&a, text), shape, "%s is %s, not %s\n%.200s", path, text,
                         shape, text_of(path));
        cr_assert(part.shards ? a.first == next : a.shape[0] == next && a.total == next);
        next += a.shape[0];
        if (part.sparse)
            make_dense(&a);
        const double *wanted = values + a.first * array_sample_size(&a);
        for (size_t i = 0; i < array_size(&a); i++)
            if (!(fabs(a.values[i] - wanted[i]) <= tolerance))
                cr_assert_fail("%s, shard %zu: entry %zu is %.17g, not %.17g", path, shard, i,
                               a.values[i], wanted[i]);
        array_free(&a);
    }
}

void expect_refusal(const char *path, const read_request *request, const char *cause)
{
    size_t refusals = 0;
    for (size_t shard = 0; shard <= SHARDS; shard++) {
        const read_request part = shard_of(request, shard);
        array a;
        const ro_status status = array_read(path, &part, &a);
        array_free(&a);
        if (status == RO_OK && part.shards)
            continue;
        refusals++;
        cr_assert_neq(status, RO_OK, "no refusal for '%s'", cause);
        cr_expect(strstr(ro_last_error(), path) && strstr(ro_last_error(), cause),
                  "'%s' lacks '%s'", ro_last_error(), cause);
    }
    cr_expect_geq(refusals, 2, "no shard is refused for '%s'", cause);
}

void expect_exit(const char *line, int status, const char *cause)
{
    const int got = shell(line);
    const char *messages = text_of("err");
    cr_expect(got == status && strstr(messages, cause) && !strstr(messages, "Sanitizer"),
              "%s\nended with %d, not %d and '%s':\n%s", line, got, status, cause, messages);
}

void expect_to_survive_failures(const char *arguments)
{
    char line[1024];
    snprintf(line, sizeof line, "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 failing-%s", arguments);
    expect_exit(line, 0, "survived");
}

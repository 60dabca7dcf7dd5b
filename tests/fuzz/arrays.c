/* Feeds array_read, through a file in memory. Each format has its own target and seeds. */
#include "io/labels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void read_and_check(const char *path, const read_request *request)
{
    array a;
    if (array_read(path, request, &a) != RO_OK)
        return;
    for (size_t i = 0; i < (a.row_starts ? a.row_starts[a.shape[0]] : array_size(&a)); i++)
        if (!isfinite(a.values[i]))
            abort();
    if (a.first + a.shape[0] > a.total)
        abort();
    array_free(&a);
}

/* If the whole can be read, so can a shard, with the same numbers. */
static void compare_shard(const char *path, size_t shard)
{
    array whole, part;
    if (array_read(path, NULL, &whole) != RO_OK)
        return;
    if (array_read(path, &(read_request){.shard = shard, .shards = 3}, &part) != RO_OK ||
        part.total != whole.total || array_sample_size(&part) != array_sample_size(&whole) ||
        memcmp(part.values, whole.values + part.first * array_sample_size(&whole),
               array_size(&part) * sizeof *part.values) != 0)
        abort();
    array_free(&whole);
    array_free(&part);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size >= 6 && data[0] == 'M' && data[5] == 'B') /* MATLAB's parser is not ours */
        return 0;
    silence_notes();
    const int file = memfd_create("input", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const read_request requests[] = {
        {0},
        {.shard = 1, .shards = 3},
        {.columns = "2-,a"},
        {.header_given = true, .header_lines = size % 3},
        {.sparse = true, .complex_numbers = true, .decimal_mark = ','},
        {.samples_last = YES, .drop_incomplete = true, .label_column = "1", .summaries = YES}};
    read_and_check(path, &requests[0]);
    read_and_check(path, &requests[1 + size / 3 % 5]);
    compare_shard(path, size % 3);
    label_set labels = {0};
    labels_read(path, &(label_request){.count = 1 + size % 4}, &labels);
    labels_free(&labels);
    close(file);
    return 0;
}

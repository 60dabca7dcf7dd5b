#include "nn/data/names.h"

#include "cli/memory.h"

#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

bool read_person_name(const char *path, long *identity, size_t *camera)
{
    const char *name = path_name(path);
    const size_t length = strncmp(name, "-1", 2) == 0 ? 2 : strspn(name, digits) == 4 ? 4 : 0;
    if (length == 0 || strncmp(name + length, "_c", 2) != 0 || !strspn(name + length + 2, digits))
        return false;
    char *end;
    *camera = strtoul(name + length + 2, &end, 10);
    *identity = strtol(name, NULL, 10);
    return *end == 's' || *end == '_';
}

static int by_file_name(const void *a, const void *b)
{
    return strcmp(path_name(**(char **const *)a), path_name(**(char **const *)b));
}

ro_status name_finder_create(name_finder *f, const text_list *paths)
{
    f->paths = paths;
    TRY(resize_block((void **)&f->sorted, paths->count, sizeof *f->sorted));
    for (size_t i = 0; i < paths->count; i++)
        f->sorted[i] = &paths->items[i];
    qsort(f->sorted, paths->count, sizeof *f->sorted, by_file_name);
    return RO_OK;
}

void name_finder_free(name_finder *f)
{
    free(f->sorted);
}

/* Whether the folders of two paths agree, from the last one back, as far as both name any. */
static bool folders_agree(const char *a, const char *b)
{
    a += strncmp(a, "./", 2) == 0 ? 2 : 0;
    b += strncmp(b, "./", 2) == 0 ? 2 : 0;
    size_t i = (size_t)(path_name(a) - a), j = (size_t)(path_name(b) - b);
    while (i > 0 && j > 0 && a[i - 1] == b[j - 1])
        i--, j--;
    return (i == 0 && (j == 0 || b[j - 1] == '/')) || (j == 0 && a[i - 1] == '/');
}

static size_t first_not_before(const name_finder *f, const char *file)
{
    size_t low = 0, high = f->paths->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(path_name(*f->sorted[middle]), file) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Counts the paths whose file name is `start` or, if that ends in a dot, `start` and an ending. */
static size_t count_hits(const name_finder *f, const char *name, const char *start, size_t *place)
{
    const size_t length = strlen(start);
    size_t hits = 0;
    for (size_t i = first_not_before(f, start); i < f->paths->count; i++) {
        const char *path = *f->sorted[i], *file = path_name(path);
        if (strncmp(file, start, length) != 0 || (file[length] && start[length - 1] != '.'))
            break;
        if (strchr(file + length, '.') || !folders_agree(path, name))
            continue;
        *place = (size_t)(f->sorted[i] - f->paths->items);
        if (strcmp(path, name) == 0)
            return 1;
        hits++;
    }
    return hits;
}

ro_status name_finder_find(const name_finder *f, const char *name, size_t *place)
{
    char stem[PATH_MAX];
    *place = SIZE_MAX;
    TRY(path_format(stem, "%s.", path_name(name)));
    size_t hits = *path_name(name) ? count_hits(f, name, path_name(name), place) : 0;
    if (hits == 0)
        hits = count_hits(f, name, stem, place);
    if (hits > 1)
        return FAIL(RO_BAD_ARGUMENT, "%zu images are called '%s'; add its folder", hits, name);
    return hits ? RO_OK : FAIL(RO_BAD_ARGUMENT, "'%s' is not among the images", name);
}

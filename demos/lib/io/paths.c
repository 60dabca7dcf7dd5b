#include "io/paths.h"

#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_ends_with(const char *path, const char *ending)
{
    const size_t length = strlen(path), tail = strlen(ending);
    return length >= tail && strcasecmp(path + length - tail, ending) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat s;
    return stat(path, &s) == 0 && S_ISDIR(s.st_mode);
}

ro_status path_format(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    return length < PATH_MAX ? RO_OK : FAIL(RO_IO_ERROR, "%.60s...: the path is too long", path);
}

static int is_visible(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return name[0] != '.' && strcmp(name, "__MACOSX") != 0 && strcmp(name, "@eaDir") != 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

typedef ro_status (*visit_fn)(const char *path, void *data);

static ro_status visit_entries(const char *folder, visit_fn visit, void *data)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_visible, by_name);
    if (count < 0)
        return FAIL_SYSTEM(folder);
    const char *slash = path_ends_with(folder, "/") ? "" : "/";
    ro_status status = RO_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (status == RO_OK)
            status = path_format(path, "%s%s%s", folder, slash, entries[i]->d_name);
        if (status == RO_OK)
            status = visit(path, data);
        free(entries[i]);
    }
    free(entries);
    return status;
}

bool path_has_ending_among(const char *path, const char *endings)
{
    const char *dot = strrchr(path_name(path), '.');
    return dot && text_is_among(dot + 1, endings);
}

bool path_holds_images(const char *path)
{
    return path_is_folder(path) || path_has_ending_among(path, IMAGE_ENDINGS);
}

/* A folder being searched. Its chain of parents shows a link that leads in a circle. */
typedef struct search {
    const struct search *parent;
    struct stat folder;
    text_list *files;
} search;

static ro_status add_files(const char *path, void *data)
{
    const search *parent = data;
    search here = *parent;
    if (stat(path, &here.folder) != 0 || !S_ISDIR(here.folder.st_mode))
        return text_list_add(here.files, path);
    for (const search *s = parent; s; s = s->parent)
        if (s->folder.st_dev == here.folder.st_dev && s->folder.st_ino == here.folder.st_ino)
            return RO_OK;
    here.parent = parent;
    return visit_entries(path, add_files, &here);
}

ro_status list_files(const char *folder, text_list *list)
{
    search top = {.files = list};
    if (stat(folder, &top.folder) != 0)
        return FAIL_SYSTEM(folder);
    return visit_entries(folder, add_files, &top);
}

void keep_files(text_list *list, size_t first, const char *endings, const char *kind)
{
    const size_t count = list->count;
    char example[PATH_MAX];
    list->count = first;
    for (size_t i = first; i < count; i++) {
        char *path = list->items[i];
        if (path_has_ending_among(path, endings)) {
            list->items[list->count++] = path;
            continue;
        }
        if (i == list->count)
            snprintf(example, sizeof example, "%s", path);
        free(path);
    }
    if (count == list->count + 1)
        note("passed over %s, which is not one of the %s", example, kind);
    else if (count > list->count)
        note("passed over %zu files that are not %s, such as %s", count - list->count, kind,
             example);
}

ro_status list_images(const char *folder, text_list *list)
{
    const size_t first = list->count;
    TRY(list_files(folder, list));
    keep_files(list, first, IMAGE_ENDINGS, "images of a known kind");
    return RO_OK;
}

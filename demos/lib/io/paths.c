#include "io/paths.h"

#include "cli/memory.h"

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

ro_status path_list_add(path_list *list, const char *path)
{
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 16;
        void *items = list->items;
        TRY(resize_block(&items, capacity, sizeof *list->items));
        list->items = items;
        list->capacity = capacity;
    }
    if (!(list->items[list->count] = strdup(path)))
        return FAIL_MEMORY();
    list->count++;
    return RO_OK;
}

void path_list_free(path_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (path_list){0};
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

static bool has_image_ending(const char *path)
{
    static const char *const endings[] = {".jpg", ".jpeg", ".jpe", ".jfif", ".png",
                                          ".pgm", ".ppm",  ".pbm", ".pnm",  ".bmp",
                                          ".tif", ".tiff", ".gif", ".webp"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (path_ends_with(path, endings[i]))
            return true;
    return false;
}

bool path_holds_images(const char *path)
{
    return path_is_folder(path) || has_image_ending(path);
}

/* A folder being searched. Its chain of parents shows a link that leads in a circle. */
typedef struct search {
    const struct search *parent;
    struct stat folder;
    path_list *images, *others;
} search;

static ro_status add_images(const char *path, void *data)
{
    const search *parent = data;
    search here = *parent;
    if (stat(path, &here.folder) != 0 || !S_ISDIR(here.folder.st_mode))
        return path_list_add(has_image_ending(path) ? here.images : here.others, path);
    for (const search *s = parent; s; s = s->parent)
        if (s->folder.st_dev == here.folder.st_dev && s->folder.st_ino == here.folder.st_ino)
            return RO_OK;
    here.parent = parent;
    return visit_entries(path, add_images, &here);
}

ro_status list_images(const char *folder, path_list *list)
{
    path_list others = {0};
    search top = {.images = list, .others = &others};
    if (stat(folder, &top.folder) != 0)
        return FAIL_SYSTEM(folder);
    const ro_status status = visit_entries(folder, add_images, &top);
    if (status == RO_OK && others.count == 1)
        note("passed over %s, which is not an image of a known kind", others.items[0]);
    else if (status == RO_OK && others.count > 1)
        note("passed over %zu files that are not images of a known kind, such as %s", others.count,
             others.items[0]);
    path_list_free(&others);
    return status;
}

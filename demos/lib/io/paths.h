/* File names, and the contents of folders. */
#ifndef DEMOS_IO_PATHS_H
#define DEMOS_IO_PATHS_H

#include "cli/report.h"

#include <limits.h>

/* The part after the last slash. */
const char *path_name(const char *path);

/* Whether the name ends in `ending`, such as ".npy", in small letters or capitals. */
bool path_ends_with(const char *path, const char *ending);

bool path_is_folder(const char *path);

/* Whether it is a folder, or has the ending of an image. */
bool path_holds_images(const char *path);

/* snprintf for a path; one that is too long is an error. */
ro_status path_format(char path[PATH_MAX], const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Start from {0}. The functions below append, each folder's entries in the order of strcmp. */
typedef struct {
    size_t count, capacity;
    char **items;
} path_list;

ro_status path_list_add(path_list *list, const char *path);
void path_list_free(path_list *list);

/* The images in `folder` and in the folders under it, known by their endings. Hidden entries and
 * the litter of archivers are passed over silently, and other files with one note. */
ro_status list_images(const char *folder, path_list *list);

#endif

/* File names, and the contents of folders. */
#ifndef DEMOS_IO_PATHS_H
#define DEMOS_IO_PATHS_H

#include "cli/text.h"

#include <limits.h>

#define IMAGE_ENDINGS "jpg|jpeg|jpe|jfif|png|pgm|ppm|pbm|pnm|bmp|tif|tiff|gif|webp"

/* The part after the last slash. */
const char *path_name(const char *path);

/* Whether the name ends in `ending`, such as ".npy", in small letters or capitals. */
bool path_ends_with(const char *path, const char *ending);

/* The same for any of several, such as "csv|tsv". */
bool path_has_ending_among(const char *path, const char *endings);

bool path_is_folder(const char *path);

/* Whether it is a folder, or has the ending of an image. */
bool path_holds_images(const char *path);

/* snprintf for a path; one that is too long is an error. */
ro_status path_format(char path[PATH_MAX], const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Appends the files in `folder` and in the folders under it, each folder's in the order of strcmp.
 * Hidden entries and the litter of archivers are passed over. */
ro_status list_files(const char *folder, text_list *list);

/* Of the files from `first` on, keeps those with these endings. One note tells of the others. */
void keep_files(text_list *list, size_t first, const char *endings, const char *kind);

/* Both, for images. */
ro_status list_images(const char *folder, text_list *list);

#endif

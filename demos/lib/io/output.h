/* Output files that appear whole or not at all: they are written beside their place, then renamed.
 * On Linux such a file has no name until it is whole, so a killed run leaves nothing behind.
 * A symbolic link is followed, and an earlier file passes on its permissions. A device or a pipe
 * is written directly. */
#ifndef DEMOS_IO_OUTPUT_H
#define DEMOS_IO_OUTPUT_H

#include "cli/report.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* the name of `file` until output_close, if it has one */
    bool beside;              /* and not written directly */
} output;

/* Fails now if output_open would later. It leaves nothing behind. */
ro_status output_check(const char *path);

/* Fails if writing `path` would replace `input`. Either may be NULL. */
ro_status output_check_distinct(const char *path, const char *input);

ro_status output_open(output *o, const char *path);

/* If `status` is RO_OK and every write succeeded, which need not be checked one by one, puts the
 * file in place. Otherwise removes it, and an earlier file stays. Returns the first failure. */
ro_status output_close(output *o, ro_status status);

#endif

#include "io/output.h"

#include "io/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_stream(const char *path)
{
    struct stat s;
    return stat(path, &s) == 0 && !S_ISREG(s.st_mode) && !S_ISDIR(s.st_mode);
}

static int link_unnamed(int descriptor, const char *name)
{
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0 ? descriptor : -1;
}

/* Gives a free name beside the output to an unnamed file, or with -1 to a new one. Returns the
 * descriptor, or -1. Unlike mkstemp, this lets the umask set the permissions. */
static int name_temporary(output *o, int unnamed)
{
    const int folder_length = (int)(path_name(o->path) - o->path);
    int fd = -1;
    errno = EEXIST;
    for (unsigned attempt = 0; fd < 0 && errno == EEXIST; attempt++)
        if (snprintf(o->temporary, PATH_MAX, "%.*s.riemopt-%d-%u.tmp", folder_length, o->path,
                     getpid(), attempt) >= PATH_MAX)
            errno = ENAMETOOLONG;
        else
            fd = unnamed >= 0 ? link_unnamed(unnamed, o->temporary)
                              : open(o->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        o->temporary[0] = '\0';
    return fd;
}

static int create_temporary(output *o)
{
#ifdef O_TMPFILE
    char folder[PATH_MAX];
    if (path_format(folder, "%.*s.", (int)(path_name(o->path) - o->path), o->path) == RO_OK &&
        access("/proc/self/fd", X_OK) == 0) {
        const int fd = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
        if (fd >= 0)
            return fd;
    }
#endif
    return name_temporary(o, -1);
}

static ro_status open_beside(output *o)
{
    struct stat earlier;
    const bool replaces = stat(o->path, &earlier) == 0;
    if (replaces && S_ISDIR(earlier.st_mode))
        return FAIL(RO_IO_ERROR, "it is a folder");
    if (replaces ? access(o->path, W_OK) != 0 : errno != ENOENT)
        return FAIL(RO_IO_ERROR, "%s", system_error());
    const int fd = create_temporary(o);
    if (fd < 0)
        return FAIL(RO_IO_ERROR, "%s", system_error());
    if (replaces)
        fchmod(fd, earlier.st_mode & 0777);
    o->file = fdopen(fd, "wb");
    if (o->file)
        return RO_OK;
    close(fd);
    unlink(o->temporary);
    return FAIL_MEMORY();
}

ro_status output_open(output *o, const char *path)
{
    signal(SIGXFSZ, SIG_IGN); /* past `ulimit -f`, fail as on a full disk */
    o->file = NULL;
    o->temporary[0] = '\0';
    o->beside = !is_stream(path);
    if (!o->beside || !realpath(path, o->path))
        TRY(path_format(o->path, "%s", path));
    if (!o->beside) {
        o->file = fopen(path, "wb");
        return o->file ? RO_OK : FAIL_SYSTEM(path);
    }
    if (open_beside(o) != RO_OK)
        return FAIL(RO_IO_ERROR, "cannot write %s: %s", path, ro_last_error());
    return RO_OK;
}

ro_status output_close(output *o, ro_status status)
{
    const bool beside = o->beside;
    bool written = status == RO_OK && fflush(o->file) == 0 && !ferror(o->file) &&
                   (!beside || fsync(fileno(o->file)) == 0);
    if (written && beside && !o->temporary[0])
        written = name_temporary(o, fileno(o->file)) >= 0;
    written = fclose(o->file) == 0 && written;
    o->file = NULL;
    if (written && (!beside || rename(o->temporary, o->path) == 0))
        return RO_OK;
    if (status == RO_OK)
        status = FAIL(RO_IO_ERROR, "cannot write %s: %s", o->path, system_error());
    if (o->temporary[0])
        unlink(o->temporary);
    return status;
}

ro_status output_check(const char *path)
{
    if (is_stream(path)) /* opening a pipe would wait for its reader, and closing it end them */
        return access(path, W_OK) == 0 ? RO_OK : FAIL_SYSTEM(path);
    output o;
    TRY(output_open(&o, path));
    output_close(&o, RO_CANCELLED);
    return RO_OK;
}

ro_status output_check_distinct(const char *path, const char *input)
{
    struct stat a, b;
    if (!path || !input)
        return RO_OK;
    const bool exists = stat(path, &a) == 0;
    if (!exists && strcmp(path, input) == 0)
        return FAIL(RO_BAD_OPTION, "%s is named for two files", path);
    if (exists && stat(input, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
        a.st_ino == b.st_ino)
        return FAIL(RO_BAD_OPTION, "writing %s would replace the input %s", path, input);
    return RO_OK;
}

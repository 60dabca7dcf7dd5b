#include "base/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[RO_MESSAGE_SIZE];

const char *ro_last_error(void)
{
    return last_error;
}

void ro_clear_error(void)
{
    last_error[0] = '\0';
}

const char *ro_status_name(ro_status status)
{
    static const char *const names[] = {
        [RO_OK] = "success",
        [RO_NOT_CONVERGED] = "not converged",
        [RO_CANCELLED] = "cancelled",
        [RO_BAD_ARGUMENT] = "bad argument",
        [RO_BAD_OPTION] = "bad option",
        [RO_NOT_ON_MANIFOLD] = "not on the manifold",
        [RO_UNDEFINED] = "undefined",
        [RO_UNSUPPORTED] = "unsupported",
        [RO_NO_MEMORY] = "out of memory",
        [RO_IO_ERROR] = "input or output error",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

ro_status ro_fail(ro_status status, const char *format, ...)
{
    char message[RO_MESSAGE_SIZE]; /* an argument may be last_error itself */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
    return status;
}

ro_status ro_cannot_write(const char *what, const char *path)
{
    return ro_fail(RO_IO_ERROR, "cannot write the %s %s: %s", what, path, strerror(errno));
}

ro_status ro_blame(const char *name, ro_status status)
{
    return status == RO_OK ? RO_OK : ro_fail(status, "%s: %s", name, last_error);
}

ro_status ro_blame_at(const char *name, size_t index, ro_status status)
{
    return status == RO_OK ? RO_OK : ro_fail(status, "%s %zu: %s", name, index, last_error);
}

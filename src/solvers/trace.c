#include "solvers/trace.h"

#include "core/status.h"

#include <locale.h>
#include <stdarg.h>

static ro_status refuse(const char *path)
{
    return ro_fail(RO_IO_ERROR, "cannot write the trace %s: %m", path);
}

ro_status ro_trace_open(FILE **trace, const char *path, const char *solver)
{
    *trace = fopen(path, "we");
    if (!*trace)
        return refuse(path);
    fprintf(*trace, "# solver %s\n# iteration passes seconds cost gradient_norm error\n", solver);
    return RO_OK;
}

bool ro_print(FILE *file, const char *format, ...)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    const locale_t own = uselocale(plain);
    va_list arguments;
    va_start(arguments, format);
    const int printed = vfprintf(file, format, arguments);
    va_end(arguments);
    uselocale(own);
    freelocale(plain);
    return printed >= 0;
}

ro_status ro_trace_write(FILE *trace, const char *path, const ro_result *r)
{
    const bool printed = ro_print(trace, "%zu %.6g %.6g %.17g %.6g %.6g\n", r->iterations,
                                  r->passes, r->seconds, r->cost, r->gradient_norm, r->error);
    return printed && fflush(trace) == 0 ? RO_OK : refuse(path);
}

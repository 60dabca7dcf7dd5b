#include "solvers/driver/trace.h"

#include "base/print.h"
#include "base/status.h"

static ro_status refuse(const char *path)
{
    return ro_cannot_write("trace", path);
}

ro_status ro_trace_open(FILE **trace, const char *path, const char *solver)
{
    *trace = fopen(path, "we");
    if (!*trace)
        return refuse(path);
    fprintf(*trace, "# solver %s\n# iteration passes seconds cost gradient_norm error\n", solver);
    return RO_OK;
}

ro_status ro_trace_write(FILE *trace, const char *path, const ro_result *r)
{
    const bool printed = ro_print(trace, "%zu %.6g %.6g %.17g %.6g %.6g\n", r->iterations,
                                  r->passes, r->seconds, r->cost, r->gradient_norm, r->error);
    return printed && fflush(trace) == 0 ? RO_OK : refuse(path);
}

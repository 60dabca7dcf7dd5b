#include "config.h"

#include "base/print.h"

#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#ifdef HAVE_XLOCALE_H
#include <xlocale.h>
#endif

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

bool ro_scan_number(const char *text, char **end, double *value)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    const locale_t own = uselocale(plain);
    *value = strtod(text, end);
    uselocale(own);
    freelocale(plain);
    return true;
}

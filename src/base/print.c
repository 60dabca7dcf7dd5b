#include "base/print.h"

#include <locale.h>
#include <stdarg.h>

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

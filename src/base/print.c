#include "config.h"

#include "base/print.h"

#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#ifdef HAVE_XLOCALE_H
#include <xlocale.h>
#endif

/* Gives this thread the C locale. Returns the one that it had, or 0 if there is no memory. */
static locale_t enter_c_locale(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : plain;
}

bool ro_print(FILE *file, const char *format, ...)
{
    const locale_t own = enter_c_locale();
    if (!own)
        return false;
    va_list arguments;
    va_start(arguments, format);
    const int printed = vfprintf(file, format, arguments);
    va_end(arguments);
    freelocale(uselocale(own));
    return printed >= 0;
}

bool ro_scan_number(const char *text, char **end, double *value)
{
    const locale_t own = enter_c_locale();
    if (!own)
        return false;
    *value = strtod(text, end);
    freelocale(uselocale(own));
    return true;
}

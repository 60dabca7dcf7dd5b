#include <riemopt/version.h>

const char *ro_version(void)
{
    return RO_VERSION;
}

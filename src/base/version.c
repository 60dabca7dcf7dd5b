#include "config.h"

#include <riemopt/version.h>

const char *ro_version(void)
{
    return PACKAGE_VERSION;
}

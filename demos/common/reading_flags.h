/* The flags that say how to read an array: --variable, --columns and --header. */
#ifndef DEMOS_READING_FLAGS_H
#define DEMOS_READING_FLAGS_H

#include "common/array.h"
#include "common/flags.h"

/* parse_flags, with these after the command's own. */
ro_status parse_with_reading_flags(command c, int argc, char **argv, read_request *request,
                                   operands *rest);

#endif

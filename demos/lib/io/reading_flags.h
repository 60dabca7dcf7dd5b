/* The flags that say how to read an array, such as --variable, --columns and --header. */
#ifndef DEMOS_IO_READING_FLAGS_H
#define DEMOS_IO_READING_FLAGS_H

#include "cli/flags.h"
#include "io/array.h"

/* parse_flags, with these after the command's own. */
ro_status parse_with_reading_flags(command c, int argc, char **argv, read_request *request,
                                   operands *rest);

#endif

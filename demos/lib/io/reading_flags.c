#include "io/reading_flags.h"

ro_status parse_with_reading_flags(command c, int argc, char **argv, read_request *request,
                                   operands *rest)
{
    size_t header_lines = SIZE_MAX;
    const flag reading[] = {
        {"variable", "NAME", "the variable of a MATLAB file, or struct.field",
         .text = &request->variable},
        {"columns", "LIST",
         "the columns of a table, by name or from 1: 2-5,9,mass (default: all but labels, dates "
         "and an index)",
         .text = &request->columns},
        {"header", "LINES", "the number of lines above a table's data (default: found)",
         .count = &header_lines, .max = 1e9},
        {0}};
    flag all[MAX_FLAGS + 1];
    c.flags = join_flags(c.flags, reading, all);
    TRY(parse_flags(&c, argc, argv, rest));
    request->header_given = header_lines != SIZE_MAX;
    request->header_lines = request->header_given ? header_lines : 0;
    return RO_OK;
}

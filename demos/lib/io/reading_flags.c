#include "io/reading_flags.h"

ro_status parse_with_reading_flags(command c, int argc, char **argv, read_request *request,
                                   operands *rest)
{
    size_t header_lines = SIZE_MAX;
    int index = 0, comments = 0, summaries = 0, mark = 0, axis = 0;
    const flag reading[] = {
        {"variable", "NAME", "the variable of a MATLAB or .npz file, or struct.field",
         .text = &request->variable},
        {"columns", "LIST",
         "the columns of a table, by name or from 1: 2-5,9,mass (default: all but labels, dates "
         "and an index)",
         .text = &request->columns},
        {"header", "LINES", "the number of lines above a table's data (default: found)",
         .count = &header_lines, .max = 1e9},
        {"index", "yes|no",
         "whether a table's first column only identifies the rows (default: found)",
         .choice = &index},
        {"summaries", "yes|no",
         "whether last rows that look like sums or means of the others are left out (default: "
         "found)",
         .choice = &summaries},
        {"comments", "yes|no",
         "whether lines that start with #, % or // are comments (default: found)",
         .choice = &comments},
        {"decimal", "point|comma",
         "a table's decimal mark; numbers may then have thousands separators, % or a currency "
         "(default: found)",
         .choice = &mark},
        {"sample-axis", "last|first",
         "the axis that counts the samples (default: the first, but the last of a stack from "
         "MATLAB)",
         .choice = &axis},
        {0}};
    flag all[MAX_FLAGS + 1];
    c.flags = join_flags(c.flags, reading, all);
    TRY(parse_flags(&c, argc, argv, rest));
    request->header_given = header_lines != SIZE_MAX;
    request->header_lines = request->header_given ? header_lines : 0;
    request->index = (answer)index;
    request->comments = (answer)comments;
    request->summaries = (answer)summaries;
    request->decimal_mark = "\0.,"[mark];
    request->samples_last = (answer)axis;
    return RO_OK;
}

/* Command lines. One table of flags drives the parser and --help, and so the man page. */
#ifndef DEMOS_CLI_FLAGS_H
#define DEMOS_CLI_FLAGS_H

#include "cli/report.h"

enum { MAX_FLAGS = 64, MAX_REPEATS = 64 };

/* The values of a flag that may be given many times. */
typedef struct {
    size_t count;
    const char *items[MAX_REPEATS];
} flag_list;

/* Set exactly one of the six pointers. What it points to is the default, and is left alone
 * unless the flag is given. A row whose name is NULL ends a table. */
typedef struct {
    const char *name;  /* "rank", for --rank */
    const char *value; /* "P" in the help; NULL for a switch */
    const char *help;  /* one paragraph, which should name the default; it is wrapped for you */
    bool *on;
    const char **text;
    flag_list *list;
    size_t *count;
    double *real;
    int *choice;     /* from 1, among the words of `value`, such as "yes|no" */
    double min, max; /* the closed range of a count or a real; max 0 means no upper limit */
    bool required;
} flag;

typedef struct {
    const char *usage;   /* what follows the program's name: "train --images DIR [OPTION]..." */
    const char *summary; /* printed as it is under the usage line */
    const flag *flags;
    void (*more_help)(void); /* prints the sections after the flags; may be NULL */
} command;

/* What is left of the command line without the flags. It points into argv. */
typedef struct {
    size_t count;
    char **items;
} operands;

/* Parses argv[1...]; for a subcommand pass argc - 1 and argv + 1. On --help and --version it
 * prints and exits. Wrong usage is RO_BAD_OPTION. */
ro_status parse_flags(const command *c, int argc, char **argv, operands *rest);

/* Copies two tables into `all`, and returns it. */
const flag *join_flags(const flag *first, const flag *second, flag all[MAX_FLAGS + 1]);

/* A row of help in two columns, wrapped; and the rows of one of the library's option tables. */
void print_help_row(const char *term, const char *text);
void print_option_help(const ro_option *table);

void print_version(void);

#endif

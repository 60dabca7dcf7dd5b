#include "cli/report.h"

#include "cli/memory.h"
#include "cli/progress.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool silent, paused;

const char *program_name(void)
{
#ifdef __linux__
    return program_invocation_short_name;
#else
    return getprogname();
#endif
}

const char *system_error(void)
{
    return strerror(errno);
}

void silence_notes(void)
{
    silent = true;
}

void pause_notes(bool pause)
{
    paused = pause;
}

static void print_line(const char *text)
{
    progress_erase();
    char line[2 * RO_TEXT_SIZE];
    snprintf(line, sizeof line, "%s", text);
    for (char *c = line; *c; c++) /* a cell or a name that is quoted must not steer the terminal */
        if (iscntrl((unsigned char)*c))
            *c = ' ';
    fprintf(stderr, "%s: %s\n", program_name(), line);
}

void note(const char *format, ...)
{
    char text[2 * RO_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!silent && !paused)
        print_line(text);
}

static int report_status(ro_status status)
{
    if (status != RO_OK)
        print_line(ro_last_error());
    if (fflush(stdout) != 0 || ferror(stdout)) {
        print_line("standard output could not be written");
        return EXIT_FAILURE;
    }
    switch (status) {
    case RO_OK:
        return EXIT_SUCCESS;
    case RO_BAD_OPTION:
        fprintf(stderr, "Try '%s --help'.\n", program_name());
        return EXIT_USAGE;
    case RO_NOT_CONVERGED:
    case RO_CANCELLED:
        return EXIT_STOPPED;
    default:
        return EXIT_FAILURE;
    }
}

int exit_status(ro_status status)
{
    const int code = report_status(status);
    /* Under `ulimit -v` a thread of OpenBLAS may be waiting for memory, and exit would join it. */
    if (address_space_is_limited())
        _exit(code);
    return code;
}

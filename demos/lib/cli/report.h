/* Errors, notes and exit statuses.
 *
 * The programs follow the library's idiom: a function returns an ro_status, and the cause is in
 * ro_last_error(). RO_BAD_OPTION stands for wrong usage. */
#ifndef DEMOS_CLI_REPORT_H
#define DEMOS_CLI_REPORT_H

#include <riemopt.h>

enum { EXIT_USAGE = 2, EXIT_STOPPED = 3 };

/* Sets the message. Its value is `status`, which an analyser can see as it cannot in ro_fail. */
#define FAIL(status, ...) (ro_fail(status, __VA_ARGS__), (ro_status)(status))

/* Returns from the caller if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const ro_status tried = (call);                                                            \
        if (tried != RO_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Puts "name: " before the message of a failure. Returns `status`. */
static inline ro_status blame(const char *name, ro_status status)
{
    if (status != RO_OK)
        ro_fail(status, "%s: %s", name, ro_last_error());
    return status;
}

/* "riemopt-mean" */
const char *program_name(void);

/* errno in words. */
const char *system_error(void);

/* "path: No such file or directory", from errno. */
#define FAIL_SYSTEM(path) FAIL(RO_IO_ERROR, "%s: %s", path, system_error())
#define FAIL_MEMORY() FAIL(RO_NO_MEMORY, "out of memory")

/* Prints "program: text" as a line of standard error. Any thread may call it. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Drops the notes from now on, as all but one rank of an MPI job do. Failures still print. */
void silence_notes(void);

/* The same for a while, as for the second and later files of a folder. */
void pause_notes(bool pause);

/* The last call of main: prints the cause of a failure, checks that standard output was written,
 * and returns 0 (done), 1 (failed), 2 (wrong usage) or 3 (not converged, or cancelled). */
int exit_status(ro_status status);

#endif

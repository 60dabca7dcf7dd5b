/* Errors. The library never prints, exits or aborts: it returns a status and keeps a message.
 *
 * Three statuses are common, and a function's comment need not repeat them: RO_BAD_ARGUMENT for a
 * NULL where none is allowed, a size out of range or a number that is not finite; RO_BAD_OPTION
 * wherever there are options; and RO_NO_MEMORY. Its comment, or its header's, names the others.
 *
 * A create function that fails sets its handle to NULL, and a destroy function accepts NULL. Any
 * other function that returns no status needs valid arguments. */
#ifndef RIEMOPT_STATUS_H
#define RIEMOPT_STATUS_H

#include <riemopt/api.h>

RO_BEGIN_API

typedef enum {
    RO_OK = 0,
    RO_NOT_CONVERGED,   /* a limit was hit; the output holds the best point found */
    RO_CANCELLED,       /* a callback or a monitor asked to stop; the same */
    RO_BAD_ARGUMENT,    /* a NULL, a size, or a number that is not finite */
    RO_BAD_OPTION,      /* an unknown name, or a value out of range */
    RO_NOT_ON_MANIFOLD, /* an input is not a point of the manifold */
    RO_UNDEFINED,       /* there is no answer: the cut locus, an overflow, a cost that is NaN */
    RO_UNSUPPORTED,     /* the manifold or the problem lacks an operation */
    RO_NO_MEMORY,
    RO_IO_ERROR
} ro_status;

/* The cause of this thread's latest status other than RO_OK: which argument, which sample, and
 * why. Samples, rows and columns count from 0. Valid until the thread's next call. */
const char *ro_last_error(void);

/* A few words for a status, such as "not converged". */
const char *ro_status_name(ro_status status);

/* Sets the message and returns `status`. For callbacks and for authors of manifolds. The
 * arguments may include ro_last_error(), to put a context before it. */
ro_status ro_fail(ro_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

RO_END_API

#endif

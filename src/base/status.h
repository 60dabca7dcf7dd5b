/* The one idiom for errors: ro_fail where they arise, RO_TRY on the way up. */
#ifndef RO_BASE_STATUS_H
#define RO_BASE_STATUS_H

#include <riemopt/status.h>

enum { RO_MESSAGE_SIZE = 512 };

#define RO_TRY(call)                                                                               \
    do {                                                                                           \
        const ro_status status_ = (call);                                                          \
        if (status_ != RO_OK)                                                                      \
            return status_;                                                                        \
    } while (0)

/* Refuses a NULL argument by its name. */
#define RO_NEED(argument)                                                                          \
    do {                                                                                           \
        if (!(argument)) {                                                                         \
            ro_fail(RO_BAD_ARGUMENT, "%s is NULL", #argument);                                     \
            return RO_BAD_ARGUMENT;                                                                \
        }                                                                                          \
    } while (0)

static inline ro_status ro_no_memory(void)
{
    ro_fail(RO_NO_MEMORY, "out of memory");
    return RO_NO_MEMORY;
}

void ro_clear_error(void);

/* RO_IO_ERROR: "cannot write the WHAT PATH", with the reason that errno gives. */
ro_status ro_cannot_write(const char *what, const char *path);

/* Passes `status` on. A failure's message gets "name: ", or "name index: ", before it. */
ro_status ro_blame(const char *name, ro_status status);
ro_status ro_blame_at(const char *name, size_t index, ro_status status);

#endif

/* Fails each allocation of the readers in turn. The linker sends their calls here. */
#include "config.h"

#include "demos/support.h"

#include <string.h>

static long countdown = -1;

#define FAILING(name, parameters, arguments)                                                       \
    void *real_##name parameters __asm__("__real_" #name);                                         \
    void *failing_##name parameters __asm__("__wrap_" #name);                                      \
    void *failing_##name parameters                                                                \
    {                                                                                              \
        return countdown-- == 0 ? NULL : real_##name arguments;                                    \
    }
FAILING(malloc, (size_t size), (size))
FAILING(calloc, (size_t count, size_t size), (count, size))
FAILING(realloc, (void *block, size_t size), (block, size))
FAILING(strndup, (const char *text, size_t size), (text, size))

TestSuite(memory, .init = enter_scratch, .fini = leave_scratch);

static void fail_each_allocation(const char *path, double last)
{
    size_t failures = 0;
    for (long turn = 0, reached = true; reached; turn++) {
        array a;
        countdown = turn;
        const ro_status status = array_read(path, NULL, &a);
        reached = countdown < 0;
        countdown = -1;
        failures += status != RO_OK;
        if (status == RO_OK)
            cr_assert_eq(a.values[array_size(&a) - 1], last);
        else
            cr_assert(status == RO_NO_MEMORY && strstr(ro_last_error(), "memory"));
        array_free(&a);
    }
    cr_expect_geq(failures, 2);
}

Test(memory, each_failure_is_an_error)
{
    put_npy("a.npy", "|u1", true, "2, 2", "\1\2\3\4", 4);
    fail_each_allocation("a.npy", 4);
    put_text("a.mtx", "%%MatrixMarket matrix array real general\n1 1\n4\n");
    fail_each_allocation("a.mtx", 4);
#if HAVE_CSV
    put_text("a.csv", "a,b,c\nx,1,2\ny,3,4\n");
    fail_each_allocation("a.csv", 4);
#endif
}

/* Repeats a call of the library from C. Through ctypes, a call costs more than a small operation.
 */
#include <stddef.h>

typedef void *argument;

int repeat(void (*function)(void), size_t times, size_t count, const argument *a)
{
    typedef int of_four(argument, argument, argument, argument);
    typedef int of_five(argument, argument, argument, argument, argument);
    typedef int of_six(argument, argument, argument, argument, argument, argument);
    int status = 0;
    for (size_t i = 0; i < times && status == 0; i++)
        status = count == 4   ? ((of_four *)function)(a[0], a[1], a[2], a[3])
                 : count == 5 ? ((of_five *)function)(a[0], a[1], a[2], a[3], a[4])
                              : ((of_six *)function)(a[0], a[1], a[2], a[3], a[4], a[5]);
    return status;
}

/* Repeats a call of the library from C. Through ctypes, a call costs more than a small operation.
 */
#include <stddef.h>

typedef void *argument;

/* The answer has been checked, so whatever the function returns is dropped. */
void repeat(void (*function)(void), size_t times, size_t count, const argument *a)
{
    typedef void of_3(argument, argument, argument);
    typedef void of_4(argument, argument, argument, argument);
    typedef void of_5(argument, argument, argument, argument, argument);
    typedef void of_6(argument, argument, argument, argument, argument, argument);
    for (size_t i = 0; i < times; i++)
        if (count == 3)
            ((of_3 *)function)(a[0], a[1], a[2]);
        else if (count == 4)
            ((of_4 *)function)(a[0], a[1], a[2], a[3]);
        else if (count == 5)
            ((of_5 *)function)(a[0], a[1], a[2], a[3], a[4]);
        else
            ((of_6 *)function)(a[0], a[1], a[2], a[3], a[4], a[5]);
}

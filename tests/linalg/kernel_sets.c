/* Lists the kernel sets that this machine can run, for `make check-kernels`. */
#include "linalg/kernels/kernels.h"

#include <stdio.h>

int main(void)
{
    for (size_t i = 0; ro_kernel_set_at(i); i++)
        puts(ro_kernel_set_at(i)->name);
    return 0;
}

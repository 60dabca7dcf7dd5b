#include "cli/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

size_t size_product(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static size_t machine_memory(void)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    return (size_t)1 << 24;
#else
    return size_product((size_t)sysconf(_SC_PHYS_PAGES), (size_t)sysconf(_SC_PAGESIZE));
#endif
}

/* Filling a large block costs more in page faults than in copying, unless its pages are huge. */
static void ask_for_huge_pages(char *block, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    if (bytes >= (size_t)1 << 25)
        madvise(block - into_page, into_page + bytes, MADV_HUGEPAGE);
#endif
}

ro_status resize_block(void **block, size_t count, size_t size)
{
    const size_t bytes = size_product(count, size);
    const double gigabytes = 1e-9 * (double)count * (double)size;
    if (bytes > machine_memory())
        return FAIL(RO_NO_MEMORY, "this needs %.3g GB of memory, and the machine has %.3g GB",
                    gigabytes, 1e-9 * (double)machine_memory());
    void *resized = realloc(*block, bytes ? bytes : 1);
    if (!resized)
        return FAIL(RO_NO_MEMORY, "out of memory: another %.3g GB is needed", gigabytes);
    if (!*block)
        ask_for_huge_pages(resized, bytes);
    *block = resized;
    return RO_OK;
}

ro_status resize_numbers(double **numbers, size_t count)
{
    void *block = *numbers;
    const ro_status status = resize_block(&block, count, sizeof **numbers);
    *numbers = block;
    return status;
}

bool address_space_is_limited(void)
{
    struct rlimit space;
    return getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
}

ro_status check_room_for_blas(void)
{
    const size_t room = (size_t)144 << 20; /* 128 MiB, and a thread's stack */
    void *probe = mmap(NULL, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (probe == MAP_FAILED)
        return FAIL(RO_NO_MEMORY, "out of memory: OpenBLAS needs another %.2g GB of address space",
                    1e-9 * (double)room);
    munmap(probe, room);
    return RO_OK;
}

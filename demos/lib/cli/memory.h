/* Large allocations, refused at once when they cannot fit. */
#ifndef DEMOS_CLI_MEMORY_H
#define DEMOS_CLI_MEMORY_H

#include "cli/report.h"

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* a * b, or SIZE_MAX if that overflows, which no allocation or file can then satisfy. */
size_t size_product(size_t a, size_t b);

/* Resizes *block, which may be NULL, to count * size bytes. It fails, with the size in the message
 * and *block untouched, past the machine's memory too, where malloc might promise it anyway. */
ro_status resize_block(void **block, size_t count, size_t size);

/* The same for numbers. */
ro_status resize_numbers(double **numbers, size_t count);

/* Makes room for `count` items in a block that grows, by a quarter more than is needed. */
static inline ro_status reserve_block(void **block, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return RO_OK;
    TRY(resize_block(block, count + count / 4 + 4, size));
    *capacity = count + count / 4 + 4;
    return RO_OK;
}

/* By `ulimit -v`. */
bool address_space_is_limited(void);

/* Fails if `ulimit -v` leaves no room for OpenBLAS's buffer, for which it would wait for ever.
 * Call it between reading and computing. */
ro_status check_room_for_blas(void);

#endif

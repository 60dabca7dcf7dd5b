/* Linkage of the public functions: C names, and the only symbols that the library exports. */
#ifndef RIEMOPT_API_H
#define RIEMOPT_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define RO_BEGIN_API                                                                               \
    _Pragma("GCC visibility push(default)") extern "C"                                             \
    {
#define RO_END_API                                                                                 \
    }                                                                                              \
    _Pragma("GCC visibility pop")
#else
#define RO_BEGIN_API _Pragma("GCC visibility push(default)")
#define RO_END_API _Pragma("GCC visibility pop")
#endif

#endif

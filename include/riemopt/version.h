/* What is running, for bug reports and benchmarks. */
#ifndef RIEMOPT_VERSION_H
#define RIEMOPT_VERSION_H

#include <riemopt/api.h>

/* The version of these headers. RO_VERSION_NUMBER compares: it is 10203 for version 1.2.3. */
#define RO_VERSION "0.2.0"
#define RO_VERSION_MAJOR 0
#define RO_VERSION_MINOR 2
#define RO_VERSION_PATCH 0
#define RO_VERSION_NUMBER (RO_VERSION_MAJOR * 10000 + RO_VERSION_MINOR * 100 + RO_VERSION_PATCH)

RO_BEGIN_API

/* The RO_VERSION of the library that is running. */
const char *ro_version(void);

/* Our vector kernels in use: "avx512", "avx2" or "portable". The environment variable
 * RIEMOPT_KERNELS, read once, can ask for a lesser set than the processor runs. */
const char *ro_kernels_name(void);

/* The processor that OpenBLAS chose its kernels for. An old name on a new machine is slow.
 * With another BLAS it is "not OpenBLAS". */
const char *ro_blas_name(void);

RO_END_API

#endif

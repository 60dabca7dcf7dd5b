/* What is running, for bug reports and benchmarks. */
#ifndef RIEMOPT_VERSION_H
#define RIEMOPT_VERSION_H

#include <riemopt/api.h>

RO_BEGIN_API

/* The library's version, such as "0.1.0". */
const char *ro_version(void);

/* Our vector kernels in use: "avx512", "avx2" or "portable". The environment variable
 * RIEMOPT_KERNELS, read once, can ask for a lesser set than the processor runs. */
const char *ro_kernels_name(void);

/* The processor that OpenBLAS chose its kernels for. An old name on a new machine is slow. */
const char *ro_blas_name(void);

RO_END_API

#endif

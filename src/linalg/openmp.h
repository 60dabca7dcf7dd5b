/* OpenMP, or a single thread where the compiler lacks it. */
#ifndef RO_LINALG_OPENMP_H
#define RO_LINALG_OPENMP_H

#ifdef _OPENMP
#include <omp.h>
#define OMP(directive) _Pragma(#directive)
#else
#define OMP(directive)
#define omp_get_max_threads() 1
#define omp_get_thread_num() 0
#define omp_in_parallel() 0
#endif

#endif

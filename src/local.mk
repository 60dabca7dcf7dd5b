library_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/src -I$(srcdir)
# With -fexceptions, a C++ callback's exception ends our scopes on its way out.
library_cflags = $(AM_CFLAGS) -fvisibility=hidden -fexceptions -fopenmp-simd

# The tests link the library's objects directly, to reach what it does not export.
noinst_LTLIBRARIES += libinternal.la
libinternal_la_CPPFLAGS = $(library_cppflags)
libinternal_la_CFLAGS = $(library_cflags)
libinternal_la_LIBADD = $(kernel_libraries) $(BLAS_LIBS) $(GSL_LIBS) $(MVEC_LIBS) -lm
libinternal_la_SOURCES =

lib_LTLIBRARIES += libriemopt.la
libriemopt_la_SOURCES =
libriemopt_la_LIBTOOLFLAGS =
libriemopt_la_LIBADD = libinternal.la
libriemopt_la_LDFLAGS = -version-info 1:0:1 -no-undefined $(NODELETE_LDFLAGS) $(OPENMP_CFLAGS)

include src/base/local.mk
include src/check/local.mk
include src/geometry/local.mk
include src/linalg/local.mk
include src/mpi/local.mk
include src/problem/local.mk
include src/solvers/local.mk
include src/statistics/local.mk
include src/formula/local.mk

include_HEADERS = include/riemopt.h
pkginclude_HEADERS += \
    include/riemopt/api.h include/riemopt/geometry.h include/riemopt/gsl.h \
    include/riemopt/manifolds.h include/riemopt/mean.h include/riemopt/options.h \
    include/riemopt/pca.h include/riemopt/point.h include/riemopt/problem.h \
    include/riemopt/solver.h include/riemopt/spd.h include/riemopt/status.h \
    include/riemopt/stepper.h include/riemopt/version.h include/riemopt/vtable.h

library_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/src -I$(srcdir)
library_cflags = $(AM_CFLAGS) -fvisibility=hidden

# The tests link the library's objects directly, to reach what it does not export.
noinst_LTLIBRARIES += libinternal.la
libinternal_la_CPPFLAGS = $(library_cppflags)
libinternal_la_CFLAGS = $(library_cflags)
libinternal_la_LIBADD = $(kernel_libraries) $(BLAS_LIBS) $(GSL_LIBS) $(MVEC_LIBS) -lm
libinternal_la_SOURCES = \
    src/core/cloud.c src/core/cloud.h src/core/geometry.c src/core/gsl.c src/core/manifold.c \
    src/core/manifold.h src/core/options.c src/core/options.h src/core/pairwise.c \
    src/core/point.c src/core/problem.c src/core/problem.h src/core/status.c src/core/status.h \
    src/core/team.c src/core/team.h src/core/version.c src/core/workspace.c
libinternal_la_SOURCES += \
    src/core/cluster.c src/core/cluster.h src/core/difference.c src/core/difference.h \
    src/core/functions.c src/core/functions.h src/core/sum.c src/core/sum.h
libinternal_la_SOURCES += \
    src/linalg/arena.c src/linalg/arena.h src/linalg/blas.c src/linalg/blas.h \
    src/linalg/decompose.c src/linalg/decompose.h src/linalg/eigen.c src/linalg/eigen.h \
    src/linalg/matrix.c src/linalg/matrix.h src/linalg/product.c src/linalg/parallel.c \
    src/linalg/parallel.h src/linalg/split.c src/linalg/split.h \
    src/linalg/vector.c src/linalg/vector.h src/linalg/kernels/form.h \
    src/linalg/kernels/kernels.h src/linalg/kernels/lane.h src/linalg/kernels/packs.h \
    src/linalg/kernels/textbook.h src/linalg/kernels/select.c

lib_LTLIBRARIES += libriemopt.la
libriemopt_la_SOURCES =
libriemopt_la_LIBADD = libinternal.la
libriemopt_la_LDFLAGS = -version-info 0:0:0 -no-undefined $(OPENMP_CFLAGS)

# One source of the kernels, compiled for each instruction set.
kernel_sources = \
    src/linalg/kernels/dense.c src/linalg/kernels/multiply.c src/linalg/kernels/rows.c \
    src/linalg/kernels/single.c src/linalg/kernels/small.c src/linalg/kernels/spectral.c \
    src/linalg/kernels/wide.c
kernel_cflags = $(library_cflags) -ffp-contract=fast -fopenmp-simd -ftree-vectorize
kernel_libraries = libportable.la
noinst_LTLIBRARIES += $(kernel_libraries)
libportable_la_SOURCES = $(kernel_sources)
libportable_la_CPPFLAGS = $(library_cppflags)
libportable_la_CFLAGS = $(kernel_cflags)
if HAVE_AVX
kernel_libraries += libavx2.la libavx512.la
libavx2_la_SOURCES = $(kernel_sources)
libavx2_la_CPPFLAGS = $(library_cppflags) -DRO_ISA=avx2
libavx2_la_CFLAGS = $(kernel_cflags) -mavx2 -mfma
libavx512_la_SOURCES = $(kernel_sources)
libavx512_la_CPPFLAGS = $(library_cppflags) -DRO_ISA=avx512
libavx512_la_CFLAGS = $(kernel_cflags) -mavx512f -mavx512dq -mavx512vl -mfma
endif

libinternal_la_SOURCES += \
    src/linalg/kernels/entry.h \
    src/linalg/kernels/factorials.h \
    src/linalg/kernels/form.h \
    src/linalg/kernels/geodesic.h \
    src/linalg/kernels/geodesic_chords.h \
    src/linalg/kernels/geodesic_forms.h \
    src/linalg/kernels/geodesic_frame.h \
    src/linalg/kernels/geodesic_hyperbolic.h \
    src/linalg/kernels/geodesic_math.h \
    src/linalg/kernels/geodesic_rotation.h \
    src/linalg/kernels/geodesic_sphere.h \
    src/linalg/kernels/kernels.h \
    src/linalg/kernels/lane.h \
    src/linalg/kernels/packs.h \
    src/linalg/kernels/long_vectors.c src/linalg/kernels/long_vectors.h \
    src/linalg/kernels/rough.h \
    src/linalg/kernels/select.c \
    src/linalg/kernels/small.h \
    src/linalg/kernels/textbook.h \
    src/linalg/kernels/twist.h \
    src/linalg/kernels/weigh.h \
    src/linalg/kernels/wide.h \
    src/linalg/kernels/wide_eigen.h \
    src/linalg/kernels/wide_product.h

# One source of the kernels, compiled for each instruction set.
kernel_sources = \
    src/linalg/kernels/complex_rough.c \
    src/linalg/kernels/complex_small.c \
    src/linalg/kernels/complex_wide.c \
    src/linalg/kernels/dense.c \
    src/linalg/kernels/geodesic_one.c \
    src/linalg/kernels/geodesic_wide.c \
    src/linalg/kernels/multiply.c \
    src/linalg/kernels/rough.c \
    src/linalg/kernels/rows.c \
    src/linalg/kernels/small.c \
    src/linalg/kernels/spectral.c \
    src/linalg/kernels/wide.c
kernel_cflags = $(library_cflags) -ffp-contract=fast -ftree-vectorize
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

libinternal_la_SOURCES += \
    src/linalg/blas.c \
    src/linalg/blas.h \
    src/linalg/decompose.c \
    src/linalg/decompose.h \
    src/linalg/eigen.c \
    src/linalg/eigen.h \
    src/linalg/exponential.c \
    src/linalg/exponential.h \
    src/linalg/matrix.c \
    src/linalg/matrix.h \
    src/linalg/matrix_function.c \
    src/linalg/matrix_function.h \
    src/linalg/polar.c \
    src/linalg/polar.h \
    src/linalg/product.c \
    src/linalg/solve.c \
    src/linalg/solve.h \
    src/linalg/vector.c \
    src/linalg/vector.h

include src/linalg/kernels/local.mk
include src/linalg/packs/local.mk
include src/linalg/sparse/local.mk

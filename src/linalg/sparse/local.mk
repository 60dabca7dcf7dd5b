libinternal_la_SOURCES += \
    src/linalg/kernels/panels.h \
    src/linalg/sparse/cholesky.c \
    src/linalg/sparse/cholesky.h \
    src/linalg/sparse/pattern.c \
    src/linalg/sparse/pattern.h \
    src/linalg/sparse/qr.c \
    src/linalg/sparse/qr.h \
    src/linalg/sparse/suitesparse.h \
    src/linalg/sparse/symmetric.c \
    src/linalg/sparse/symmetric.h \
    src/linalg/sparse/system.c \
    src/linalg/sparse/system.h
kernel_sources += src/linalg/kernels/panels.c

if HAVE_CHOLMOD
libinternal_la_SOURCES += src/linalg/sparse/suitesparse.c
libinternal_la_CPPFLAGS += $(CHOLMOD_CFLAGS)
libinternal_la_LIBADD += $(CHOLMOD_LIBS)
else
libinternal_la_SOURCES += src/linalg/sparse/absent.c
endif

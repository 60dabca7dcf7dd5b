libinternal_la_SOURCES += src/linalg/kernels/panels.h

kernel_sources += src/linalg/kernels/panels.c

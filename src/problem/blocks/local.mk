pkginclude_HEADERS += include/riemopt/blocks.h

libinternal_la_SOURCES += \
    src/problem/blocks/batch.c \
    src/problem/blocks/blocks.h \
    src/problem/blocks/covariance.c \
    src/problem/blocks/curvature.c \
    src/problem/blocks/differences.c \
    src/problem/blocks/equations.h \
    src/problem/blocks/factors.c \
    src/problem/blocks/factors.h \
    src/problem/blocks/gauge.c \
    src/problem/blocks/kind.c \
    src/problem/blocks/normal.c \
    src/problem/blocks/normal.h \
    src/problem/blocks/pass.c \
    src/problem/blocks/problem.c \
    src/problem/blocks/relax.c \
    src/problem/blocks/secant.c \
    src/problem/blocks/secant.h \
    src/problem/blocks/step.c \
    src/problem/blocks/system.c

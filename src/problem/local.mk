libinternal_la_SOURCES += \
    src/problem/cluster.c \
    src/problem/cluster.h \
    src/problem/difference.c \
    src/problem/difference.h \
    src/problem/functions.c \
    src/problem/functions.h \
    src/problem/jacobian.c \
    src/problem/jacobian.h \
    src/problem/problem.c \
    src/problem/problem.h \
    src/problem/sum.c \
    src/problem/sum.h \
    src/problem/unknowns.c \
    src/problem/unknowns.h
include src/problem/blocks/local.mk

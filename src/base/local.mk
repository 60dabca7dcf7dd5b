libinternal_la_SOURCES += \
    src/base/arena.c \
    src/base/arena.h \
    src/base/clock.c \
    src/base/clock.h \
    src/base/options.c \
    src/base/options.h \
    src/base/parallel.c \
    src/base/parallel.h \
    src/base/print.c \
    src/base/print.h \
    src/base/random.c \
    src/base/random.h \
    src/base/status.c \
    src/base/status.h \
    src/base/version.c

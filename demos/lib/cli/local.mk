libdemo_la_SOURCES += \
    demos/lib/cli/flags.c \
    demos/lib/cli/flags.h \
    demos/lib/cli/interrupt.c \
    demos/lib/cli/interrupt.h \
    demos/lib/cli/memory.c \
    demos/lib/cli/memory.h \
    demos/lib/cli/parallel.c \
    demos/lib/cli/parallel.h \
    demos/lib/cli/progress.c \
    demos/lib/cli/progress.h \
    demos/lib/cli/report.c \
    demos/lib/cli/report.h \
    demos/lib/cli/text.c \
    demos/lib/cli/text.h

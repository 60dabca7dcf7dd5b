libdemo_la_SOURCES += \
    demos/lib/io/array.c \
    demos/lib/io/array.h \
    demos/lib/io/image.c \
    demos/lib/io/image.h \
    demos/lib/io/labels.h \
    demos/lib/io/output.c \
    demos/lib/io/output.h \
    demos/lib/io/paths.c \
    demos/lib/io/paths.h \
    demos/lib/io/plot.c \
    demos/lib/io/plot.h \
    demos/lib/io/reading_flags.c \
    demos/lib/io/reading_flags.h \
    demos/lib/io/text_table.h

include demos/lib/io/formats/local.mk

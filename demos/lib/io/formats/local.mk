libdemo_la_SOURCES += \
    demos/lib/io/formats/absent.c \
    demos/lib/io/formats/cell.c \
    demos/lib/io/formats/cell.h \
    demos/lib/io/formats/formats.h \
    demos/lib/io/formats/idx.c \
    demos/lib/io/formats/matrix_market.c \
    demos/lib/io/formats/npy.c \
    demos/lib/io/formats/packed.c \
    demos/lib/io/formats/source.c \
    demos/lib/io/formats/source.h
if HAVE_CSV
libdemo_la_LIBADD += -lcsv
libdemo_la_SOURCES += \
    demos/lib/io/formats/columns.c \
    demos/lib/io/formats/columns.h \
    demos/lib/io/formats/layout.c \
    demos/lib/io/formats/layout.h \
    demos/lib/io/formats/row.c \
    demos/lib/io/formats/row.h \
    demos/lib/io/formats/table.c
endif
if HAVE_MATIO
libdemo_la_SOURCES += \
    demos/lib/io/formats/matlab.c \
    demos/lib/io/formats/matlab_variable.c \
    demos/lib/io/formats/matlab_variable.h
endif

libdemo_la_SOURCES += \
    demos/lib/io/formats/absent.c \
    demos/lib/io/formats/cell.c \
    demos/lib/io/formats/cell.h \
    demos/lib/io/formats/entries.c \
    demos/lib/io/formats/entries.h \
    demos/lib/io/formats/formats.h \
    demos/lib/io/formats/idx.c \
    demos/lib/io/formats/image_formats.h \
    demos/lib/io/formats/image_read.c \
    demos/lib/io/formats/labels.c \
    demos/lib/io/formats/matrix_market.c \
    demos/lib/io/formats/netpbm.c \
    demos/lib/io/formats/npy.c \
    demos/lib/io/formats/packed.c \
    demos/lib/io/formats/read.c \
    demos/lib/io/formats/source.c \
    demos/lib/io/formats/source.h \
    demos/lib/io/formats/text_table.c \
    demos/lib/io/formats/tiff.c \
    demos/lib/io/formats/variables.c \
    demos/lib/io/formats/variables.h \
    demos/lib/io/formats/write.c
if HAVE_CSV
libdemo_la_LIBADD += -lcsv
libdemo_la_SOURCES += \
    demos/lib/io/formats/columns.c \
    demos/lib/io/formats/layout.c \
    demos/lib/io/formats/preview.c \
    demos/lib/io/formats/row.c \
    demos/lib/io/formats/summary.c \
    demos/lib/io/formats/table.c \
    demos/lib/io/formats/table.h
endif
if HAVE_MATIO
libdemo_la_SOURCES += \
    demos/lib/io/formats/matlab.c \
    demos/lib/io/formats/matlab_variable.c \
    demos/lib/io/formats/matlab_variable.h
endif
if HAVE_ZIP
libdemo_la_SOURCES += demos/lib/io/formats/npz.c
endif

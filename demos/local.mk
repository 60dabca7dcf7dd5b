# The programs see only the library's public headers. They share libdemo.la.
demo_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/demos
demo_libs = libdemo.la libriemopt.la

noinst_LTLIBRARIES += libdemo.la
libdemo_la_CPPFLAGS = $(demo_cppflags) $(ZLIB_CFLAGS) $(MATIO_CFLAGS) $(MAGICK_CFLAGS)
libdemo_la_LIBADD = $(ZLIB_LIBS) $(MATIO_LIBS) $(MAGICK_LIBS) -lm
libdemo_la_SOURCES = \
    demos/common/array.c demos/common/array.h demos/common/array_write.c \
    demos/common/flags.c demos/common/flags.h \
    demos/common/image.c demos/common/image.h demos/common/image_read.c \
    demos/common/interrupt.c demos/common/interrupt.h \
    demos/common/memory.c demos/common/memory.h \
    demos/common/output.c demos/common/output.h \
    demos/common/paths.c demos/common/paths.h \
    demos/common/plot.c demos/common/plot.h \
    demos/common/progress.c demos/common/progress.h \
    demos/common/report.c demos/common/report.h \
    demos/common/formats/absent.c \
    demos/common/formats/cell.c demos/common/formats/cell.h \
    demos/common/formats/formats.h \
    demos/common/formats/idx.c \
    demos/common/formats/matrix_market.c \
    demos/common/formats/npy.c \
    demos/common/formats/packed.c \
    demos/common/formats/source.c demos/common/formats/source.h
if HAVE_CSV
libdemo_la_LIBADD += -lcsv
libdemo_la_SOURCES += \
    demos/common/formats/columns.c demos/common/formats/columns.h \
    demos/common/formats/layout.c demos/common/formats/layout.h \
    demos/common/formats/row.c demos/common/formats/row.h \
    demos/common/formats/table.c
endif
if HAVE_MATIO
libdemo_la_SOURCES += \
    demos/common/formats/matlab.c \
    demos/common/formats/matlab_variable.c demos/common/formats/matlab_variable.h
endif

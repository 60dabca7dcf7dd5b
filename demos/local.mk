# The programs see only the library's public headers. They share libdemo.la.
demo_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/demos
demo_libs = libdemo.la libriemopt.la

noinst_LTLIBRARIES += libdemo.la
libdemo_la_CPPFLAGS = $(demo_cppflags) $(ZLIB_CFLAGS) $(MATIO_CFLAGS) $(MAGICK_CFLAGS)
libdemo_la_LIBADD = $(ZLIB_LIBS) $(MATIO_LIBS) $(MAGICK_LIBS) -lm
libdemo_la_SOURCES = \
    demos/common/flags.c demos/common/flags.h \
    demos/common/image.c demos/common/image.h demos/common/image_read.c \
    demos/common/interrupt.c demos/common/interrupt.h \
    demos/common/memory.c demos/common/memory.h \
    demos/common/output.c demos/common/output.h \
    demos/common/paths.c demos/common/paths.h \
    demos/common/plot.c demos/common/plot.h \
    demos/common/progress.c demos/common/progress.h \
    demos/common/report.c demos/common/report.h

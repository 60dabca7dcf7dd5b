include_HEADERS = include/riemopt.h
pkginclude_HEADERS += include/riemopt/api.h

library_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/src -I$(srcdir)
library_cflags = $(AM_CFLAGS) -fvisibility=hidden

# The tests link the library's objects directly, to reach what it does not export.
noinst_LTLIBRARIES += libinternal.la
libinternal_la_CPPFLAGS = $(library_cppflags)
libinternal_la_CFLAGS = $(library_cflags)
libinternal_la_LIBADD = $(BLAS_LIBS) $(GSL_LIBS) $(MVEC_LIBS) -lm
libinternal_la_SOURCES = src/core/status.c src/core/status.h

lib_LTLIBRARIES += libriemopt.la
libriemopt_la_SOURCES =
libriemopt_la_LIBADD = libinternal.la
libriemopt_la_LDFLAGS = -version-info 0:0:0 -no-undefined

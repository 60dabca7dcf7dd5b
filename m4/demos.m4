# RO_DEMO_LIBRARY(PREFIX, MODULE, WHAT) finds an optional library of the programs. It sets
# PREFIX_CFLAGS, PREFIX_LIBS, and HAVE_PREFIX for both C and automake.
AC_DEFUN([RO_DEMO_LIBRARY], [
  AC_ARG_WITH(m4_tolower([$2]), [AS_HELP_STRING([--without-]m4_tolower([$2]), [do without $3])],
    [ro_found=$withval], [ro_found=yes])
  AS_IF([test "$ro_found" != no], [PKG_CHECK_MODULES([$1], [$2], [], [ro_found=no])])
  AS_IF([test "$ro_found" != no], [AC_DEFINE([HAVE_$1], [1], [The programs may use $2.])])
  AM_CONDITIONAL([HAVE_$1], [test "$ro_found" != no])
  RO_SUMMARY([$3 ($2)], [$ro_found])])

# libcsv has no pkg-config file.
AC_DEFUN([RO_LIBCSV], [
  AC_ARG_WITH([libcsv], [AS_HELP_STRING([--without-libcsv], [do without text tables])],
    [ro_found=$withval], [ro_found=yes])
  AS_IF([test "$ro_found" != no], [AC_CHECK_HEADER([csv.h], [], [ro_found=no])])
  AS_IF([test "$ro_found" != no], [AC_CHECK_LIB([csv], [csv_parse],
    [AC_DEFINE([HAVE_CSV], [1], [The programs may use libcsv.])], [ro_found=no])])
  AM_CONDITIONAL([HAVE_CSV], [test "$ro_found" != no])
  RO_SUMMARY([text tables (libcsv)], [$ro_found])])

# Outside glibc iconv is a library of its own, whose header renames the functions.
AC_DEFUN([RO_ICONV], [
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <iconv.h>]], [[return !iconv_open("", "");]])],
    [], [ICONV_LIBS=-liconv])
  AC_SUBST([ICONV_LIBS])])

AC_DEFUN([RO_DEMOS], [
  RO_ICONV
  RO_DEMO_LIBRARY([ZLIB], [zlib], [gzipped files])
  RO_LIBCSV
  RO_DEMO_LIBRARY([MATIO], [matio], [MATLAB files])
  RO_DEMO_LIBRARY([ZIP], [libzip], [.npz files])
  RO_DEMO_LIBRARY([MAGICK], [GraphicsMagick], [images])
  RO_DEMO_LIBRARY([TIFF], [libtiff-4], [TIFF images])
  AC_CHECK_PROG([have_gnuplot], [gnuplot], [yes], [no])
  RO_SUMMARY([plots (gnuplot, found at run time)], [$have_gnuplot])
  AC_CHECK_PROG([HELP2MAN], [help2man], [help2man], [no])
  AS_IF([test "$cross_compiling" = yes], [HELP2MAN=no])
  AM_CONDITIONAL([MAKE_MAN_PAGES], [test "$HELP2MAN" != no])
  RO_SUMMARY([man pages], [$HELP2MAN])])

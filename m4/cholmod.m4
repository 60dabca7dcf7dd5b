# SuiteSparse's CHOLMOD, for residual blocks. Sets CHOLMOD_CFLAGS, CHOLMOD_LIBS, and HAVE_CHOLMOD
# for C and automake. SuiteSparse 7 has a .pc file; 5 has none, and may have a folder of headers.
AC_DEFUN([RO_CHOLMOD], [
  AC_ARG_WITH([cholmod], [AS_HELP_STRING([--without-cholmod], [do without sparse factorizations])],
    [ro_cholmod=$withval], [ro_cholmod=yes])
  AS_IF([test "$ro_cholmod" != no], [
    PKG_CHECK_MODULES([CHOLMOD], [CHOLMOD], [], [
      CHOLMOD_LIBS=-lcholmod
      AS_IF([test -d /usr/include/suitesparse], [CHOLMOD_CFLAGS=-I/usr/include/suitesparse])])
    ro_cppflags=$CPPFLAGS ro_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $CHOLMOD_CFLAGS" LIBS="$CHOLMOD_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cholmod.h>]], [[return cholmod_super_numeric(0, 0, 0, 0, 0);]])],
      [ro_cholmod=yes], [ro_cholmod=no])
    CPPFLAGS=$ro_cppflags LIBS=$ro_libs])
  AS_IF([test "$ro_cholmod" = yes],
    [AC_DEFINE([HAVE_CHOLMOD], [1], [Sparse systems are factored by CHOLMOD.])],
    [CHOLMOD_CFLAGS= CHOLMOD_LIBS= ro_cholmod="no, so chains of poses are slow"])
  AM_CONDITIONAL([HAVE_CHOLMOD], [test "$ro_cholmod" = yes])
  RO_SUMMARY([sparse factorizations (CHOLMOD)], [$ro_cholmod])])

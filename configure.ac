AC_INIT([riemopt], [0.2.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects serial-tests tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
AC_OPENMP
AC_CHECK_HEADERS([xlocale.h])

PKG_CHECK_MODULES([GSL], [gsl])
RO_BLAS
PKG_CHECK_MODULES([CRITERION], [criterion], [have_tests=yes], [have_tests=no])
AM_CONDITIONAL([HAVE_CRITERION], [test "$have_tests" = yes])

RO_SUMMARY([tests (Criterion)], [$have_tests])
RO_SUMMARY([threads (OpenMP)], [${OPENMP_CFLAGS:-no}])
RO_KERNELS
RO_STAY_LOADED
RO_CHOLMOD
RO_DEMOS
RO_SPDNET
RO_MPI

AC_CONFIG_FILES([Makefile riemopt.pc])
AC_OUTPUT
AS_ECHO(["
riemopt $VERSION, to be installed in $prefix$ro_summary
"]) | tee config.summary

# Any MPI, for libriemopt-mpi. Sets MPI_CFLAGS, MPI_LIBS, MPIRUN, and HAVE_MPI for C and automake.
AC_DEFUN([RO_MPI], [
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [do without libriemopt-mpi])],
    [], [with_mpi=check])
  AC_ARG_VAR([MPICC], [the compiler wrapper of the MPI to use (default mpicc)])
  AC_ARG_VAR([MPIRUN], [its launcher, for the tests (default: mpiexec in the wrapper's place)])
  AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI, overriding the wrapper])
  AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, overriding the wrapper])
  ro_found=no
  AS_IF([test "$with_mpi" != no], [
    : ${MPICC:=mpicc}
    AS_IF([test -z "$MPI_LIBS"], [
      for ro_flag in $($MPICC -show 2>&AS_MESSAGE_LOG_FD); do
        AS_CASE([$ro_flag], [-I*], [MPI_CFLAGS="$MPI_CFLAGS $ro_flag"],
          [-L* | -l* | -Wl,*], [MPI_LIBS="$MPI_LIBS $ro_flag"])
      done])
    ro_saved_libs=$LIBS ro_saved_cppflags=$CPPFLAGS
    LIBS="$MPI_LIBS $LIBS" CPPFLAGS="$CPPFLAGS $MPI_CFLAGS"
    AC_MSG_CHECKING([for MPI])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[return MPI_Init(0, 0);]])],
      [ro_found=yes])
    AC_MSG_RESULT([$ro_found])
    LIBS=$ro_saved_libs CPPFLAGS=$ro_saved_cppflags
    : ${MPIRUN:=$(command -v "$(AS_ECHO(["$MPICC"]) | sed 's/\(.*\)mpicc/\1mpiexec/')")}])
  AS_IF([test "$ro_found" = yes], [AC_DEFINE([HAVE_MPI], [1], [libriemopt-mpi is built.])],
    [MPI_CFLAGS= MPI_LIBS=])
  AM_CONDITIONAL([HAVE_MPI], [test "$ro_found" = yes])
  AM_CONDITIONAL([HAVE_MPIRUN], [test "$ro_found" = yes && test -n "$MPIRUN"])
  AC_CONFIG_FILES([src/mpi/riemopt-mpi.pc])
  RO_SUMMARY([many machines (MPI)], [$ro_found])])

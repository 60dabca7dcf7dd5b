# Open MPI, for libriemopt-mpi. Sets MPI_CFLAGS, MPI_LIBS, MPIRUN, and HAVE_MPI for C and automake.
AC_DEFUN([RO_MPI], [
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [do without libriemopt-mpi])],
    [ro_found=$withval], [ro_found=yes])
  AS_IF([test "$ro_found" != no], [PKG_CHECK_MODULES([MPI], [ompi-c], [], [ro_found=no])])
  AS_IF([test "$ro_found" != no], [AC_DEFINE([HAVE_MPI], [1], [libriemopt-mpi is built.])])
  AM_CONDITIONAL([HAVE_MPI], [test "$ro_found" != no])
  AC_PATH_PROGS([MPIRUN], [mpirun.openmpi mpirun])
  AM_CONDITIONAL([HAVE_MPIRUN], [test "$ro_found" != no && test -n "$MPIRUN"])
  AC_CONFIG_FILES([src/mpi/riemopt-mpi.pc])
  RO_SUMMARY([many machines (Open MPI)], [$ro_found])])

# The BLAS, LAPACK and LAPACKE, found by linking. pkg-config, where it knows them, only says where
# they are. Sets BLAS_CFLAGS, BLAS_LIBS, and BLAS_STATIC_LIBS for riemopt.pc.
AC_DEFUN([RO_BLAS], [
  AC_ARG_WITH([blas], [AS_HELP_STRING([--with-blas=NAME],
    [a library such as blis or flexiblas, or the flags that link one (default openblas)])],
    [], [with_blas=yes])
  AS_CASE([$with_blas], [yes], [with_blas=openblas], [no], [AC_MSG_ERROR([riemopt needs a BLAS])])
  AC_ARG_VAR([BLAS_CFLAGS], [C compiler flags that find lapacke.h])
  AC_ARG_VAR([BLAS_LIBS], [linker flags for the BLAS, overriding --with-blas])
  AS_CASE([$with_blas], [-* | */*], [: ${BLAS_LIBS:=$with_blas}])
  AS_IF([test -n "$BLAS_LIBS"], [BLAS_STATIC_LIBS=$BLAS_LIBS; with_blas=$BLAS_LIBS],
    [$PKG_CONFIG --exists "$with_blas"], [
      : ${BLAS_CFLAGS:=$($PKG_CONFIG --cflags "$with_blas")}
      BLAS_LIBS=$($PKG_CONFIG --libs "$with_blas")
      BLAS_STATIC_LIBS=$($PKG_CONFIG --static --libs "$with_blas")],
    [BLAS_LIBS=-l$with_blas; BLAS_STATIC_LIBS=$BLAS_LIBS])

  ro_saved_libs=$LIBS ro_saved_cppflags=$CPPFLAGS
  LIBS="$BLAS_LIBS -lm $LIBS" CPPFLAGS="$CPPFLAGS $BLAS_CFLAGS"
  AC_CHECK_FUNC([dgemm_], [], [AC_MSG_ERROR(
    [cannot link a BLAS with $BLAS_LIBS: install OpenBLAS, or name another by --with-blas])])
  RO_BLAS_PART([dsyevd_], [lapack])
  RO_BLAS_PART([LAPACKE_dsyevd_work], [lapacke])
  AC_CHECK_HEADER([lapacke.h], [],
    [AC_MSG_ERROR([lapacke.h is missing: install LAPACKE, or set BLAS_CFLAGS])])
  AC_CHECK_FUNCS([openblas_get_corename openblas_set_num_threads])

  # Read as one 64-bit integer, the length is negative and the sum is empty.
  AC_MSG_CHECKING([whether the BLAS has 32-bit integers])
  AC_RUN_IFELSE([AC_LANG_PROGRAM([[#include <lapacke.h>
      double dasum_(const int *n, const double *x, const int *step);]],
    [[const int n[] = {1, -1}, step[] = {1, 0};
      const double x = 2;
      return sizeof(lapack_int) != 4 || dasum_(n, &x, step) != 2 ? 64 : 0;]])],
    [AC_MSG_RESULT([yes])],
    [AS_IF([test $? = 64], [AC_MSG_ERROR([$with_blas has 64-bit integers; riemopt needs 32])],
      [AC_MSG_ERROR([a program linked with $BLAS_LIBS does not run: see config.log])])],
    [AC_MSG_RESULT([assumed])])
  LIBS=$ro_saved_libs CPPFLAGS=$ro_saved_cppflags
  AC_SUBST([BLAS_STATIC_LIBS])
  RO_SUMMARY([BLAS], [$with_blas])])

# RO_BLAS_PART(FUNCTION, LIBRARY) links the library too, unless the BLAS has the function itself.
AC_DEFUN([RO_BLAS_PART], [
  AC_SEARCH_LIBS([$1], [$2], [], [AC_MSG_ERROR([cannot link $1: install lib$2])])
  AS_IF([test "$ac_cv_search_$1" = -l$2],
    [BLAS_LIBS="-l$2 $BLAS_LIBS" BLAS_STATIC_LIBS="-l$2 $BLAS_STATIC_LIBS"])])

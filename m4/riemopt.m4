# RO_SUMMARY(WHAT, ANSWER) adds a line to the summary that closes configure's output.
AC_DEFUN([RO_SUMMARY], [ro_summary="$ro_summary
  $1: $2"])

# The vector kernels are built once for each instruction set, and chosen at run time.
AC_DEFUN([RO_KERNELS], [
  AS_CASE([$host_cpu], [x86_64], [ro_avx=yes], [ro_avx=no])
  AM_CONDITIONAL([HAVE_AVX], [test "$ro_avx" = yes])
  AS_IF([test "$ro_avx" = yes], [
    AC_CHECK_LIB([mvec], [_ZGVdN4v_atan], [
      AC_DEFINE([HAVE_LIBMVEC], [1], [The C library has vector forms of its functions.])
      AC_SUBST([MVEC_LIBS], [-lmvec])], [], [-lm])])
  RO_SUMMARY([AVX2 and AVX-512 kernels], [$ro_avx])])

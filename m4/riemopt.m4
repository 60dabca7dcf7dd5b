# RO_SUMMARY(WHAT, ANSWER) adds a line to the summary that closes configure's output.
AC_DEFUN([RO_SUMMARY], [ro_summary="$ro_summary
  $1: $2"])

# The vector kernels are built once for each instruction set, and chosen at run time.
AC_DEFUN([RO_KERNELS], [
  AS_CASE([$host_cpu], [x86_64], [ro_avx=yes], [ro_avx=no])
  AM_CONDITIONAL([HAVE_AVX], [test "$ro_avx" = yes])
  RO_SUMMARY([AVX2 and AVX-512 kernels], [$ro_avx])
  ro_vector= ro_scalar=
  m4_foreach_w([ro_name], [exp log sin cos atan acos acosh asinh expm1 log1p tanh],
    [RO_VECTOR_FUNCTION(ro_name)])
  AC_SUBST([MVEC_LIBS], [${ro_vector:+-lmvec}])
  RO_SUMMARY([vector functions (libmvec)],
    [${ro_vector:-no}${ro_vector:+${ro_scalar:+, but not$ro_scalar}}])])

# RO_VECTOR_FUNCTION(NAME) defines HAVE_VECTOR_NAME as 1 or 0. glibc has added them over the years.
AC_DEFUN([RO_VECTOR_FUNCTION], [
  AC_CHECK_LIB([mvec], [_ZGVdN4v_$1], [ro_found=1 ro_vector=yes],
    [ro_found=0 ro_scalar="$ro_scalar $1"], [-lm])
  AC_DEFINE_UNQUOTED([HAVE_VECTOR_$1], [$ro_found], [Whether libmvec has $1.])])

# The threads of an OpenMP BLAS outlive dlclose, and would run code that is gone.
AC_DEFUN([RO_STAY_LOADED], [
  ro_saved_ldflags=$LDFLAGS
  LDFLAGS="$LDFLAGS -Wl,-z,nodelete"
  AC_LINK_IFELSE([AC_LANG_PROGRAM()], [AC_SUBST([NODELETE_LDFLAGS], [-Wl,-z,nodelete])])
  LDFLAGS=$ro_saved_ldflags])

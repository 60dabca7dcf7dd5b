# riemopt-spdnet and riemopt-siamese. RO_DEMOS has looked for GraphicsMagick and libcsv.
AC_DEFUN([RO_SPDNET], [
  AC_ARG_WITH([onednn], [AS_HELP_STRING([--without-onednn], [do without the two networks])],
    [ro_networks=$withval], [ro_networks=yes])
  AS_IF([test "$ro_networks" != no], [
    ro_missing=
    dnl Versions 2 and 3 both have this function.
    AC_CHECK_HEADER([dnnl.h], [AC_CHECK_LIB([dnnl], [dnnl_get_effective_cpu_isa], [:],
      [ro_missing=" oneDNN"])], [ro_missing=" oneDNN"])
    PKG_CHECK_MODULES([FEATURES], [libcjson libxxhash], [], [ro_missing="$ro_missing cJSON/xxHash"])
    AM_COND_IF([HAVE_MAGICK], [], [ro_missing="$ro_missing GraphicsMagick"])
    AM_COND_IF([HAVE_CSV], [], [ro_missing="$ro_missing libcsv"])
    AS_IF([test -z "$OPENMP_CFLAGS"], [ro_missing="$ro_missing OpenMP"])
    ro_networks=${ro_missing:+no, for want of$ro_missing}
    ro_networks=${ro_networks:-yes}])
  AM_CONDITIONAL([HAVE_NETWORKS], [test "$ro_networks" = yes])
  RO_SUMMARY([riemopt-spdnet and riemopt-siamese (oneDNN)], [$ro_networks])])

# One Makefile for the whole tree. Each folder's local.mk lists that folder, and includes those below.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(GSL_CFLAGS) $(BLAS_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -fno-math-errno -pthread $(OPENMP_CFLAGS)

# Each file is compiled once, and the static libraries hold the same objects as the shared ones.
AM_LIBTOOLFLAGS = --tag=disable-static

lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
bin_PROGRAMS =
check_PROGRAMS =
EXTRA_LTLIBRARIES =
EXTRA_PROGRAMS =
pkginclude_HEADERS =
dist_man_MANS =
dist_doc_DATA = README.md CHANGELOG.md
pkgconfig_DATA = riemopt.pc
TESTS =
EXTRA_DIST = bootstrap docs packages pyproject.toml
CLEANFILES = $(EXTRA_PROGRAMS)
DISTCLEANFILES = config.summary

include include/local.mk
include src/local.mk
include manifolds/local.mk
include demos/local.mk
include tests/local.mk
include bench/local.mk
include docs/local.mk

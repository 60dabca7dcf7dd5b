test_cppflags = $(library_cppflags) $(CRITERION_CFLAGS) -I$(srcdir)/tests \
    -DSOURCE_DIR='"$(abs_srcdir)"' -DBUILD_DIR='"$(abs_builddir)"'
test_libs = libinternal.la $(CRITERION_LIBS)

TESTS_ENVIRONMENT = env SOURCE_DIR='$(abs_srcdir)' \
    LINK='$(LIBTOOL) --quiet --tag=CC --mode=link $(CC) $(CFLAGS) $(LDFLAGS) -no-install'
TESTS += tests/package/doc_samples.sh
EXTRA_DIST += tests/package

# A user's build, against what `make install` left.
installcheck-local:
	SOURCE_DIR='$(abs_srcdir)' CC='$(CC)' $(srcdir)/tests/package/installed.sh \
	    '$(DESTDIR)$(bindir)' '$(DESTDIR)$(libdir)'

if HAVE_CRITERION
check_LTLIBRARIES += libsupport.la
libsupport_la_CPPFLAGS = $(test_cppflags)
libsupport_la_SOURCES = \
    tests/support/checks.c tests/support/checks.h tests/support/costs.c tests/support/costs.h

check_PROGRAMS += test-library
TESTS += test-library
test_library_CPPFLAGS = $(test_cppflags)
test_library_LDADD = libsupport.la $(test_libs)
test_library_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=free
test_library_SOURCES = \
    tests/core/test_memory.c tests/core/test_options.c tests/core/test_pairwise.c \
    tests/core/test_vtable.c tests/linalg/test_decompose.c tests/linalg/test_kernels.c \
    tests/problems/test_mean.c tests/problems/test_pca.c tests/spd/test_functions.c

include tests/manifolds/local.mk
include tests/solvers/local.mk
endif

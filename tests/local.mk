test_cppflags = $(library_cppflags) $(CRITERION_CFLAGS) -I$(srcdir)/tests \
    -DSOURCE_DIR='"$(abs_srcdir)"' -DBUILD_DIR='"$(abs_builddir)"'
test_libs = libinternal.la $(CRITERION_LIBS)

TESTS_ENVIRONMENT = env SOURCE_DIR='$(abs_srcdir)' \
    LINK='$(LIBTOOL) --quiet --tag=CC --mode=link $(CC) $(CFLAGS) $(LDFLAGS) -no-install' \
    MPI_FLAGS='$(MPI_CFLAGS) $(MPI_LIBS)'
TESTS += tests/package/doc_samples.sh
EXTRA_DIST += tests/package

# A user's build, against what `make install` left.
installcheck-local:
	SOURCE_DIR='$(abs_srcdir)' CC='$(CC)' $(srcdir)/tests/package/installed.sh \
	    '$(DESTDIR)$(bindir)' '$(DESTDIR)$(libdir)'
if HAVE_CSV
	SOURCE_DIR='$(abs_srcdir)' $(srcdir)/tests/package/shell_samples.sh \
	    '$(DESTDIR)$(bindir)' '$(DESTDIR)$(libdir)'
endif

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
    tests/manifolds/catalogue.c tests/problems/test_mean.c tests/problems/test_pca.c \
    tests/spd/test_functions.c

# `make check` uses the best kernels. This repeats the library's tests on each set that can run here.
EXTRA_PROGRAMS += kernel-sets
kernel_sets_CPPFLAGS = $(library_cppflags)
kernel_sets_LDADD = libinternal.la
kernel_sets_SOURCES = tests/linalg/kernel_sets.c
kernel_tests = test-library$(EXEEXT) test-manifolds$(EXEEXT) test-solvers$(EXEEXT)
check-kernels: kernel-sets$(EXEEXT) $(kernel_tests)
	set -e; sets=$$(./kernel-sets); for set in $$sets; do \
	    echo "kernels: $$set"; \
	    for test in $(kernel_tests); do RIEMOPT_KERNELS=$$set ./$$test; done; \
	done

include tests/manifolds/local.mk
include tests/solvers/local.mk
endif
.PHONY: check-kernels

test_cppflags = $(library_cppflags) $(CRITERION_CFLAGS) -I$(srcdir)/tests \
    -DSOURCE_DIR='"$(abs_srcdir)"' -DBUILD_DIR='"$(abs_builddir)"'
test_libs = libinternal.la $(CRITERION_LIBS)

TESTS_ENVIRONMENT = env SOURCE_DIR='$(abs_srcdir)' \
    LINK='$(LIBTOOL) --quiet --tag=CC --mode=link $(CC) $(CFLAGS) $(LDFLAGS) -no-install' \
    MPI_FLAGS='$(MPI_CFLAGS) $(MPI_LIBS)'

# Three programs hold the library's tests. Each folder adds its files to one of them.
if HAVE_CRITERION
check_PROGRAMS += test-library
TESTS += test-library
test_library_CPPFLAGS = $(test_cppflags)
test_library_LDADD = libsupport.la $(test_libs)
test_library_SOURCES =
test_library_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=free

check_PROGRAMS += test-manifolds
TESTS += test-manifolds
test_manifolds_CPPFLAGS = $(test_cppflags)
test_manifolds_LDADD = libsupport.la $(test_libs)
test_manifolds_SOURCES =

check_PROGRAMS += test-solvers
TESTS += test-solvers
test_solvers_CPPFLAGS = $(test_cppflags)
test_solvers_LDADD = libsupport.la $(test_libs)
test_solvers_SOURCES =
endif

EXTRA_DIST += tests/cases

include tests/base/local.mk
include tests/check/local.mk
include tests/demos/local.mk
include tests/fuzz/local.mk
include tests/geometry/local.mk
include tests/linalg/local.mk
include tests/manifolds/local.mk
include tests/mpi/local.mk
include tests/package/local.mk
include tests/problem/local.mk
include tests/solvers/local.mk
include tests/statistics/local.mk
include tests/support/local.mk
include tests/formula/local.mk

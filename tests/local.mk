test_cppflags = $(library_cppflags) $(CRITERION_CFLAGS) -I$(srcdir)/tests \
    -DSOURCE_DIR='"$(abs_srcdir)"' -DBUILD_DIR='"$(abs_builddir)"'
test_libs = libinternal.la $(CRITERION_LIBS)

if HAVE_CRITERION
include tests/manifolds/local.mk
include tests/solvers/local.mk
endif

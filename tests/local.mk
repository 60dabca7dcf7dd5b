test_cppflags = $(library_cppflags) $(CRITERION_CFLAGS) -I$(srcdir)/tests \
    -DSOURCE_DIR='"$(abs_srcdir)"' -DBUILD_DIR='"$(abs_builddir)"'

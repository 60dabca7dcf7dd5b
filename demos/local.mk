# The programs see only the library's public headers, and share demos/lib.
demo_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/demos -I$(srcdir)/demos/lib
demo_libs = libdemo.la libriemopt.la $(BLAS_LIBS)
if HAVE_MPI
demo_libs += libriemopt-mpi.la $(MPI_LIBS)
endif

# A man page is made from its program's --help, whose first sentence names it.
man_pages =
if MAKE_MAN_PAGES
man1_MANS = $(man_pages)
endif
CLEANFILES += $(man_pages)
# $(call make_man_page,PROGRAM,HELP_OPTION)
make_man_page = $(AM_V_GEN)$(HELP2MAN) --no-info --libtool --source='$(PACKAGE_STRING)' \
    --version-string='$(VERSION)' --help-option='$2' --output=$@ \
    --name="$$(./$1 $2 | sed -n '/^Usage/d; /^[A-Z]/{s/\..*//p;q;}')" ./$1
riemopt-%.1: riemopt-%$(EXEEXT)
	$(call make_man_page,$<,--help)

include demos/examples/local.mk
include demos/lib/local.mk
include demos/mean/local.mk
include demos/pca/local.mk
include demos/siamese/local.mk
include demos/spdnet/local.mk
include demos/solve/local.mk

# The programs see only the library's public headers. They share libdemo.la.
demo_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/demos
demo_libs = libdemo.la libriemopt.la
if HAVE_MPI
demo_libs += libriemopt-mpi.la $(MPI_LIBS)
endif

noinst_LTLIBRARIES += libdemo.la
libdemo_la_CPPFLAGS = $(demo_cppflags) $(ZLIB_CFLAGS) $(MATIO_CFLAGS) $(MAGICK_CFLAGS) \
    $(MPI_CFLAGS)
libdemo_la_LIBADD = $(ZLIB_LIBS) $(MATIO_LIBS) $(MAGICK_LIBS) -lm
libdemo_la_SOURCES = \
    demos/common/array.c demos/common/array.h demos/common/array_write.c \
    demos/common/flags.c demos/common/flags.h \
    demos/common/image.c demos/common/image.h demos/common/image_read.c \
    demos/common/interrupt.c demos/common/interrupt.h \
    demos/common/job.c demos/common/job.h \
    demos/common/matrix.c demos/common/matrix.h \
    demos/common/memory.c demos/common/memory.h \
    demos/common/output.c demos/common/output.h \
    demos/common/parallel.c demos/common/parallel.h \
    demos/common/paths.c demos/common/paths.h \
    demos/common/plan.c demos/common/plan.h \
    demos/common/plot.c demos/common/plot.h \
    demos/common/progress.c demos/common/progress.h \
    demos/common/ranks.c demos/common/ranks.h \
    demos/common/reading_flags.c demos/common/reading_flags.h \
    demos/common/report.c demos/common/report.h \
    demos/common/runs.c demos/common/runs.h demos/common/runs_plot.c \
    demos/common/formats/absent.c \
    demos/common/formats/cell.c demos/common/formats/cell.h \
    demos/common/formats/formats.h \
    demos/common/formats/idx.c \
    demos/common/formats/matrix_market.c \
    demos/common/formats/npy.c \
    demos/common/formats/packed.c \
    demos/common/formats/source.c demos/common/formats/source.h
if HAVE_CSV
libdemo_la_LIBADD += -lcsv
libdemo_la_SOURCES += \
    demos/common/formats/columns.c demos/common/formats/columns.h \
    demos/common/formats/layout.c demos/common/formats/layout.h \
    demos/common/formats/row.c demos/common/formats/row.h \
    demos/common/formats/table.c
endif
if HAVE_MATIO
libdemo_la_SOURCES += \
    demos/common/formats/matlab.c \
    demos/common/formats/matlab_variable.c demos/common/formats/matlab_variable.h
endif

bin_PROGRAMS += riemopt-mean
riemopt_mean_CPPFLAGS = $(demo_cppflags)
riemopt_mean_LDADD = $(demo_libs)
riemopt_mean_SOURCES = \
    demos/mean/descriptor.c demos/mean/descriptor.h \
    demos/mean/example.c demos/mean/example.h \
    demos/mean/main.c \
    demos/mean/samples.c demos/mean/samples.h

bin_PROGRAMS += riemopt-pca
riemopt_pca_CPPFLAGS = $(demo_cppflags)
riemopt_pca_LDADD = $(demo_libs)
riemopt_pca_SOURCES = \
    demos/pca/draw.c demos/pca/draw.h \
    demos/pca/example.c demos/pca/example.h \
    demos/pca/main.c \
    demos/pca/samples.c demos/pca/samples.h

# A man page is made from its program's --help, whose first sentence names it.
man_pages = riemopt-mean.1 riemopt-pca.1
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

if HAVE_CRITERION
check_PROGRAMS += tests/demos/common
TESTS += tests/demos/common
tests_demos_common_CPPFLAGS = $(test_cppflags) $(libdemo_la_CPPFLAGS)
tests_demos_common_LDADD = $(demo_libs) $(CRITERION_LIBS)
tests_demos_common_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strndup
tests_demos_common_SOURCES = \
    tests/demos/common_binary.c \
    tests/demos/common_memory.c \
    tests/demos/common_output.c \
    tests/demos/common_support.c tests/demos/common_support.h
if HAVE_CSV
tests_demos_common_SOURCES += tests/demos/common_tables.c
endif
if HAVE_MATIO
tests_demos_common_SOURCES += tests/demos/common_matlab.c
endif
if HAVE_MAGICK
tests_demos_common_SOURCES += tests/demos/common_images.c
endif

check_PROGRAMS += tests/demos/programs
TESTS += tests/demos/programs
tests_demos_programs_CPPFLAGS = $(test_cppflags) $(demo_cppflags)
tests_demos_programs_LDADD = $(demo_libs) $(CRITERION_LIBS)
tests_demos_programs_SOURCES = \
    tests/demos/common_support.c \
    tests/demos/mean_program.c \
    tests/demos/pca_program.c
if HAVE_MPIRUN
tests_demos_programs_CPPFLAGS += -DMPIRUN='"$(MPIRUN)"'
tests_demos_programs_SOURCES += tests/demos/common_ranks.c
endif
EXTRA_tests_demos_programs_DEPENDENCIES = riemopt-mean$(EXEEXT) riemopt-pca$(EXEEXT)

# failing-NAME is riemopt-NAME with the library linked in, and allocations that fail in turn.
failing_flags = -Wl,--wrap=main,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=realloc \
    -Wl,--wrap=reallocarray,--wrap=strdup,--wrap=strndup,--wrap=free
failing_libs = libdemo.la libinternal.la $(demo_libs)
check_PROGRAMS += failing-mean failing-pca
failing_mean_SOURCES = tests/demos/failing.c
failing_mean_LDFLAGS = $(failing_flags)
failing_mean_LDADD = $(riemopt_mean_OBJECTS) $(failing_libs)
failing_mean_DEPENDENCIES = riemopt-mean$(EXEEXT)
failing_pca_SOURCES = tests/demos/failing.c
failing_pca_LDFLAGS = $(failing_flags)
failing_pca_LDADD = $(riemopt_pca_OBJECTS) $(failing_libs)
failing_pca_DEPENDENCIES = riemopt-pca$(EXEEXT)
endif

include tests/fuzz/local.mk

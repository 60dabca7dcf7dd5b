if HAVE_CRITERION
test_programs_SOURCES += \
    tests/demos/pca/test_program.c

check_PROGRAMS += failing-pca
failing_pca_SOURCES = tests/demos/failing.c
failing_pca_LDFLAGS = $(failing_flags)
failing_pca_LDADD = $(riemopt_pca_OBJECTS) $(failing_libs)
failing_pca_DEPENDENCIES = riemopt-pca$(EXEEXT)
endif

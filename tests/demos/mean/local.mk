if HAVE_CRITERION
test_programs_SOURCES += \
    tests/demos/mean/test_program.c

check_PROGRAMS += failing-mean
failing_mean_SOURCES = tests/demos/failing.c
failing_mean_LDFLAGS = $(failing_flags)
failing_mean_LDADD = $(riemopt_mean_OBJECTS) $(failing_libs)
failing_mean_DEPENDENCIES = riemopt-mean$(EXEEXT)
endif

if HAVE_CRITERION
if HAVE_NETWORKS
test_networks_SOURCES += \
    tests/demos/siamese/test_siamese.c

check_PROGRAMS += failing-siamese
failing_siamese_SOURCES = tests/demos/failing.c
failing_siamese_LDFLAGS = $(failing_flags)
failing_siamese_LDADD = $(riemopt_siamese_OBJECTS) libsiamese.la libfeatures.la $(failing_libs)
failing_siamese_DEPENDENCIES = riemopt-siamese$(EXEEXT)
endif
endif

EXTRA_DIST += tests/demos/spdnet/stored

if HAVE_CRITERION
if HAVE_NETWORKS
test_networks_SOURCES += \
    tests/demos/spdnet/support.h \
    tests/demos/spdnet/test_layers.c \
    tests/demos/spdnet/test_program.c \
    tests/demos/spdnet/test_search.c

check_PROGRAMS += failing-spdnet
failing_spdnet_SOURCES = tests/demos/failing.c
failing_spdnet_LDFLAGS = $(failing_flags)
failing_spdnet_LDADD = $(riemopt_spdnet_OBJECTS) libhead.la libfeatures.la $(failing_libs)
failing_spdnet_DEPENDENCIES = riemopt-spdnet$(EXEEXT)
endif
endif

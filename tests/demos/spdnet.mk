EXTRA_DIST += tests/demos/spdnet_stored tests/fuzz/safetensors.c

if HAVE_NETWORKS
fuzz_targets += safetensors
fuzz/safetensors: tests/fuzz/safetensors.c demos/common/memory.c demos/features/backbone.c \
    demos/features/parameters.c demos/features/tensors.c demos/features/tensors_read.c \
    $(fuzz_archives)
	$(fuzz_link) $(FEATURES_CFLAGS) $(FEATURES_LIBS)

if HAVE_CRITERION
check_PROGRAMS += tests/demos/networks
TESTS += tests/demos/networks
tests_demos_networks_CPPFLAGS = $(test_cppflags) $(features_cppflags)
tests_demos_networks_LDADD = libhead.la libsiamese.la $(features_libs) $(CRITERION_LIBS)
tests_demos_networks_SOURCES = \
    tests/demos/common_support.c \
    tests/demos/features_backbone.c \
    tests/demos/features_files.c \
    tests/demos/features_support.c tests/demos/features_support.h \
    tests/demos/siamese.c \
    tests/demos/spdnet_layers.c \
    tests/demos/spdnet_program.c
EXTRA_tests_demos_networks_DEPENDENCIES = riemopt-spdnet$(EXEEXT) riemopt-siamese$(EXEEXT)

check_PROGRAMS += failing-spdnet failing-siamese
failing_spdnet_SOURCES = tests/demos/failing.c
failing_spdnet_LDFLAGS = $(failing_flags)
failing_spdnet_LDADD = $(riemopt_spdnet_OBJECTS) libhead.la libfeatures.la $(failing_libs)
failing_spdnet_DEPENDENCIES = riemopt-spdnet$(EXEEXT)
failing_siamese_SOURCES = tests/demos/failing.c
failing_siamese_LDFLAGS = $(failing_flags)
failing_siamese_LDADD = $(riemopt_siamese_OBJECTS) libsiamese.la libfeatures.la $(failing_libs)
failing_siamese_DEPENDENCIES = riemopt-siamese$(EXEEXT)
endif
endif

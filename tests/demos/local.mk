if HAVE_CRITERION
# test-demos tries what the programs share, and test-programs runs the programs themselves.
check_PROGRAMS += test-demos test-programs
TESTS += test-demos test-programs
test_demos_CPPFLAGS = $(test_cppflags) $(libdemo_la_CPPFLAGS)
test_demos_LDADD = $(demo_libs) $(CRITERION_LIBS)
test_demos_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strndup
test_demos_SOURCES = tests/demos/support.c tests/demos/support.h
test_programs_CPPFLAGS = $(test_cppflags) $(demo_cppflags) -DMPIRUN='"$(MPIRUN)"'
test_programs_LDADD = $(demo_libs) $(CRITERION_LIBS)
test_programs_SOURCES = tests/demos/support.c
EXTRA_test_programs_DEPENDENCIES = $(bin_PROGRAMS)

if HAVE_NETWORKS
check_PROGRAMS += test-networks
TESTS += test-networks
test_networks_CPPFLAGS = $(test_cppflags) $(features_cppflags)
test_networks_LDADD = libhead.la libsiamese.la $(features_libs) $(CRITERION_LIBS)
test_networks_SOURCES = tests/demos/support.c
EXTRA_test_networks_DEPENDENCIES = $(bin_PROGRAMS)
endif

# failing-NAME is riemopt-NAME with the library linked in, and allocations that fail in turn.
failing_flags = -Wl,--wrap=main,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=realloc \
    -Wl,--wrap=strdup,--wrap=strndup,--wrap=free
failing_libs = libdemo.la libinternal.la $(demo_libs)
endif

include tests/demos/lib/local.mk
include tests/demos/mean/local.mk
include tests/demos/pca/local.mk
include tests/demos/siamese/local.mk
include tests/demos/spdnet/local.mk
include tests/demos/solve/local.mk
include tests/demos/pose_graph/local.mk

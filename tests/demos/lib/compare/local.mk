if HAVE_CRITERION
if HAVE_MPIRUN
test_programs_SOURCES += \
    tests/demos/lib/compare/test_ranks.c
endif
endif

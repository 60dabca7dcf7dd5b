if HAVE_CRITERION
test_solvers_SOURCES += \
    tests/problem/test_threads.c
endif

check_PROGRAMS += test-races
TESTS += test-races
test_races_SOURCES = tests/problem/races.c
test_races_LDADD = libriemopt.la
include tests/problem/blocks/local.mk

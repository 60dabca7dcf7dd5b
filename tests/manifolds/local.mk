check_PROGRAMS += tests/test_manifolds
TESTS += tests/test_manifolds
tests_test_manifolds_CPPFLAGS = $(test_cppflags)
tests_test_manifolds_LDADD = $(test_libs)
tests_test_manifolds_SOURCES = \
    tests/manifolds/cases.c tests/manifolds/catalogue.c tests/manifolds/catalogue.h \
    tests/manifolds/conformance.c tests/support/cases.c tests/support/cases.h

EXTRA_DIST += tests/cases

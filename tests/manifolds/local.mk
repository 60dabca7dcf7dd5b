check_PROGRAMS += test-manifolds
TESTS += test-manifolds
test_manifolds_CPPFLAGS = $(test_cppflags)
test_manifolds_LDADD = libsupport.la $(test_libs)
test_manifolds_SOURCES = \
    tests/manifolds/catalogue.c tests/manifolds/catalogue.h tests/manifolds/test_cases.c \
    tests/manifolds/test_conformance.c tests/manifolds/test_docs.c tests/manifolds/test_frames.c \
    tests/manifolds/test_hyperbolic.c tests/manifolds/test_input.c \
    tests/manifolds/test_low_rank.c tests/manifolds/test_metrics.c \
    tests/manifolds/test_planted.c tests/manifolds/test_positive.c \
    tests/manifolds/test_product.c tests/manifolds/test_solvers.c tests/support/cases.c \
    tests/support/cases.h

EXTRA_DIST += tests/cases

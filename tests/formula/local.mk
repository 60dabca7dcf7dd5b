if HAVE_CRITERION
check_PROGRAMS += test-formula
TESTS += test-formula
test_formula_CPPFLAGS = $(test_cppflags)
test_formula_LDADD = libsupport.la $(test_libs)
test_formula_SOURCES = \
    tests/formula/support.c \
    tests/formula/support.h \
    tests/formula/test_operations.c
endif

EXTRA_DIST += tests/formula/cases.txt tests/formula/generate.py

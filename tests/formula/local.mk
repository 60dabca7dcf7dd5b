if HAVE_CRITERION
check_PROGRAMS += test-formula
TESTS += test-formula
test_formula_CPPFLAGS = $(test_cppflags)
test_formula_LDADD = libsupport.la $(test_libs)
test_formula_SOURCES = \
    tests/formula/support.c \
    tests/formula/support.h \
    tests/formula/test_mistakes.c \
    tests/formula/test_operations.c \
    tests/formula/test_problems.c
endif

EXTRA_DIST += tests/formula/cases.txt tests/formula/generate.py

EXTRA_DIST += tests/fuzz/formula.c
fuzz_targets += formula
fuzz/formula: tests/fuzz/formula.c src/formula/kernels.c \
    $(filter src/formula/%.c,$(libinternal_la_SOURCES)) $(fuzz_archives)
	$(fuzz_link)

if HAVE_CRITERION
test_solvers_SOURCES += \
    tests/check/test_checkers.c
endif

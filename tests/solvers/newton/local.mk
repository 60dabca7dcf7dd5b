if HAVE_CRITERION
test_solvers_SOURCES += \
    tests/solvers/newton/test_least_squares.c
endif

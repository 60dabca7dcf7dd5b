if HAVE_CRITERION
test_solvers_SOURCES += \
    tests/solvers/constrained/test_constraints.c \
    tests/solvers/constrained/test_units.c
endif

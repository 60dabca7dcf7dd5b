if HAVE_CRITERION
test_solvers_SOURCES += \
    tests/solvers/stochastic/test_factors.c \
    tests/solvers/stochastic/test_methods.c \
    tests/solvers/stochastic/test_momentum.c \
    tests/solvers/stochastic/test_state.c \
    tests/solvers/stochastic/test_stepper.c \
    tests/solvers/stochastic/test_units.c
endif

EXTRA_DIST += tests/solvers/in_units.h tests/solvers/stochastic/stored/stepper-1.txt

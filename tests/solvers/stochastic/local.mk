if HAVE_CRITERION
test_solvers_SOURCES += \
    tests/solvers/stochastic/test_methods.c \
    tests/solvers/stochastic/test_momentum.c \
    tests/solvers/stochastic/test_stepper.c
endif

if HAVE_CRITERION
test_solvers_SOURCES += \
    tests/solvers/nonsmooth/test_units.c \
    tests/solvers/nonsmooth/test_zeros.c
endif

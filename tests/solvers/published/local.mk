if HAVE_CRITERION
test_solvers_SOURCES += \
    tests/solvers/published/notation.c \
    tests/solvers/published/notation.h \
    tests/solvers/published/test_derivative_free.c \
    tests/solvers/published/test_gsl.c \
    tests/solvers/published/test_line_search.c \
    tests/solvers/published/test_newton.c \
    tests/solvers/published/test_nonsmooth.c \
    tests/solvers/published/test_stochastic.c
endif

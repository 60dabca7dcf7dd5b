check_PROGRAMS += test-solvers
TESTS += test-solvers
test_solvers_CPPFLAGS = $(test_cppflags)
test_solvers_LDADD = libsupport.la $(test_libs)
test_solvers_SOURCES = \
    tests/solvers/every_solver.h tests/solvers/test_defaults.c tests/solvers/test_driver.c \
    tests/solvers/test_faults.c tests/solvers/test_methods.c tests/solvers/test_stepper.c

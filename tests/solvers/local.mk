check_PROGRAMS += test-solvers test-races
TESTS += test-solvers test-races
test_solvers_CPPFLAGS = $(test_cppflags)
test_solvers_LDADD = libsupport.la $(test_libs)
test_solvers_SOURCES = \
    tests/check/test_checkers.c tests/problems/test_median.c tests/solvers/every_solver.h \
    tests/solvers/test_constraints.c tests/solvers/test_defaults.c tests/solvers/test_driver.c \
    tests/solvers/test_faults.c tests/solvers/test_least_squares.c tests/solvers/test_methods.c \
    tests/solvers/test_momentum.c tests/solvers/test_search.c tests/solvers/test_smooth.c \
    tests/solvers/test_stepper.c tests/solvers/test_threads.c

test_races_SOURCES = tests/solvers/races.c
test_races_LDADD = libriemopt.la

EXTRA_DIST += tests/mpi/launch.sh tests/mpi/programs.sh tests/mpi/shards.sh
if HAVE_MPIRUN
check_PROGRAMS += mpi-shards
TESTS += tests/mpi/shards.sh
if HAVE_CSV
TESTS += tests/mpi/programs.sh
endif
mpi_shards_SOURCES = tests/mpi/shards.c
mpi_shards_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
mpi_shards_LDADD = libriemopt-mpi.la libriemopt.la $(MPI_LIBS) -lm
endif

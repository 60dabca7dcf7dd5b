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

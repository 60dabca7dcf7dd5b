EXTRA_LTLIBRARIES += bench/solvers.la
bench_solvers_la_SOURCES = bench/solvers.c
bench_solvers_la_LIBADD = libriemopt.la $(BLAS_LIBS)
bench_solvers_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)
CLEANFILES += bench/solvers.la
EXTRA_DIST += bench/solvers.py

.PHONY: bench-solvers
bench-solvers: bench-venv bench/solvers.la
	$(bench_python) $(srcdir)/bench/solvers.py $(bench_flags)

if HAVE_MPIRUN
EXTRA_PROGRAMS += bench/ranks
bench_ranks_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
bench_ranks_LDADD = libriemopt-mpi.la libriemopt.la $(MPI_LIBS)
endif

.PHONY: bench-ranks
bench-ranks: bench/ranks$(EXEEXT)
	MPIRUN='$(MPIRUN)'; . $(srcdir)/tests/mpi/launch.sh && \
	    launch 1 bench/ranks$(EXEEXT) && launch 2 bench/ranks$(EXEEXT)

# make bench [DATASETS=folder] [BENCH_FLAGS="--quick --only TEXT"]; see docs/performance.md.
BENCH_VENV = $(abs_builddir)/venv
bench_python = RIEMOPT_BUILD=$(abs_builddir) $(BENCH_VENV)/bin/python -B
bench_flags = $(if $(DATASETS),--data $(DATASETS)) $(BENCH_FLAGS)
bench_parts = mean pca covariances sweep programs operations geometry solvers accuracy stepper \
    formula pose-graphs ranks spdnet

.PHONY: bench bench-venv bench-covariances bench-mean bench-pca bench-programs bench-sweep experiments

bench-venv: all
	test -x $(BENCH_VENV)/bin/pip || python3 -m venv $(BENCH_VENV)
	$(BENCH_VENV)/bin/pip install --quiet --requirement $(srcdir)/bench/requirements.txt

# One after another, even under -j: nothing may run beside a timing.
bench:
	for part in $(bench_parts); do $(MAKE) bench-$$part || exit; done

bench-covariances bench-mean bench-pca bench-programs bench-sweep: bench-%: bench-venv
	$(bench_python) $(srcdir)/bench/$*.py $(bench_flags)

experiments: bench-venv
	$(bench_python) $(srcdir)/bench/experiments.py $(bench_flags)

EXTRA_DIST += bench/covariances.py bench/datasets.py bench/experiments.py bench/harness.py \
    bench/library.py bench/mean.py bench/pca.py bench/programs.py bench/requirements.txt \
    bench/sweep.py

.PHONY: bench-operations
bench-operations: bench-venv bench-repeat.so
	$(bench_python) $(srcdir)/bench/operations.py $(bench_flags)

bench-repeat.so: bench/repeat.c
	$(AM_V_CC)$(CC) -O2 -shared -fPIC -o $@ $(srcdir)/bench/repeat.c

CLEANFILES += bench-repeat.so
EXTRA_DIST += bench/operations.py bench/repeat.c bench/twins.py

if HAVE_MPIRUN
EXTRA_PROGRAMS += bench/ranks
bench_ranks_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
bench_ranks_LDADD = libriemopt-mpi.la libriemopt.la $(MPI_LIBS)
endif

.PHONY: bench-ranks
bench-ranks: bench/ranks$(EXEEXT)
	MPIRUN='$(MPIRUN)'; . $(srcdir)/tests/mpi/launch.sh && \
	    launch 1 bench/ranks$(EXEEXT) && launch 2 bench/ranks$(EXEEXT)

include bench/spdnet/local.mk
include bench/solvers/local.mk
include bench/geometry/local.mk
include bench/accuracy/local.mk
include bench/stepper/local.mk
include bench/formula/local.mk
include bench/pose_graphs/local.mk

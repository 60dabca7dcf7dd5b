EXTRA_LTLIBRARIES += bench/solvers/costs.la
bench_solvers_costs_la_SOURCES = bench/solvers/dense.c bench/solvers/sparse.c
bench_solvers_costs_la_CFLAGS = $(AM_CFLAGS) -march=native -ftree-vectorize -ffp-contract=fast
bench_solvers_costs_la_LIBADD = libriemopt.la $(BLAS_LIBS)
bench_solvers_costs_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)
CLEANFILES += bench/solvers/costs.la
EXTRA_DIST += bench/solvers/callbacks.py bench/solvers/quadratics.py

.PHONY: bench-solvers
bench-solvers: bench-venv bench/solvers/costs.la
	for script in callbacks quadratics; do \
	    PYTHONPATH=$(srcdir)/bench $(bench_python) $(srcdir)/bench/solvers/$$script.py \
	        $(bench_flags) || exit; \
	done

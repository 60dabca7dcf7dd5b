EXTRA_LTLIBRARIES += bench/formula/callbacks.la
bench_formula_callbacks_la_SOURCES = bench/formula/callbacks.c
bench_formula_callbacks_la_CPPFLAGS = $(library_cppflags)
bench_formula_callbacks_la_CFLAGS = $(AM_CFLAGS) -march=native -ftree-vectorize -ffp-contract=fast
bench_formula_callbacks_la_LIBADD = $(BLAS_LIBS) -lm
bench_formula_callbacks_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)
CLEANFILES += bench/formula/callbacks.la
EXTRA_DIST += bench/formula/bridge.py bench/formula/formulas.py bench/formula/tasks.py

.PHONY: bench-formula
bench-formula: bench-venv bench/formula/callbacks.la
	PYTHONPATH=$(srcdir)/bench $(bench_python) $(srcdir)/bench/formula/formulas.py $(bench_flags)

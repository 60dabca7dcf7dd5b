EXTRA_LTLIBRARIES += bench/accuracy/problems.la
bench_accuracy_problems_la_SOURCES = bench/accuracy/problems.c
bench_accuracy_problems_la_LIBADD = libriemopt.la
bench_accuracy_problems_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)
CLEANFILES += bench/accuracy/problems.la
EXTRA_DIST += bench/accuracy/accuracy.py

.PHONY: bench-accuracy
bench-accuracy: bench-venv bench/accuracy/problems.la
	PYTHONPATH=$(srcdir)/bench $(bench_python) $(srcdir)/bench/accuracy/accuracy.py $(bench_flags)

.PHONY: bench-stepper
bench-stepper: bench-venv
	PYTHONPATH=$(srcdir)/bench $(bench_python) $(srcdir)/bench/stepper/tables.py $(bench_flags)

EXTRA_DIST += bench/stepper/tables.py

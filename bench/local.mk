# make bench [DATASETS=folder] [BENCH_FLAGS="--quick --only TEXT"]; see docs/performance.md.
BENCH_VENV = $(abs_builddir)/venv
bench_python = RIEMOPT_BUILD=$(abs_builddir) $(BENCH_VENV)/bin/python -B
bench_flags = $(if $(DATASETS),--data $(DATASETS)) $(BENCH_FLAGS)
bench_parts = mean pca covariances sweep programs operations solvers ranks spdnet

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

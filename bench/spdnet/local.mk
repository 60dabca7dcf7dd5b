# make bench-spdnet times the network. make experiments-spdnet DATASETS=folder WEIGHTS=folder measures
# its accuracy; see docs/spdnet-results.md.
.PHONY: bench-spdnet experiments-spdnet
spdnet_python = PYTHONPATH=$(srcdir)/bench $(bench_python)
EXTRA_DIST += bench/spdnet/accuracy.py bench/spdnet/network.py bench/spdnet/retrieval.py \
    bench/spdnet/speed.py bench/spdnet/splits.py

if HAVE_NETWORKS
EXTRA_LTLIBRARIES += bench/spdnet/bridge.la
CLEANFILES += bench/spdnet/bridge.la
bench_spdnet_bridge_la_SOURCES = bench/spdnet/bridge.c
bench_spdnet_bridge_la_CPPFLAGS = $(features_cppflags)
bench_spdnet_bridge_la_LDFLAGS = -module -avoid-version -shared -rpath $(abs_builddir)
bench_spdnet_bridge_la_LIBADD = libhead.la $(features_libs)

bench-spdnet: bench-venv bench/spdnet/bridge.la
	$(spdnet_python) $(srcdir)/bench/spdnet/speed.py $(bench_flags)

experiments-spdnet: bench-venv
	$(spdnet_python) $(srcdir)/bench/spdnet/accuracy.py --weights $(WEIGHTS) $(bench_flags)
else
bench-spdnet experiments-spdnet:
	@echo "riemopt-spdnet is not built; see configure's summary"
endif

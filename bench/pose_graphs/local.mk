# Beside Ceres, which needs a C++ compiler and Debian's libceres-dev.
EXTRA_LTLIBRARIES += bench/pose_graphs/graphs.la
bench_pose_graphs_graphs_la_SOURCES = bench/pose_graphs/graphs.c $(pose_graph_parts)
bench_pose_graphs_graphs_la_CPPFLAGS = $(demo_cppflags)
bench_pose_graphs_graphs_la_LIBADD = $(demo_libs)
bench_pose_graphs_graphs_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)

bench-ceres.so: bench/pose_graphs/ceres.cc
	$(AM_V_GEN)$(CXX) -std=c++17 -O3 -DNDEBUG -fopenmp -shared -fPIC -o $@ \
	    $$($(PKG_CONFIG) --cflags eigen3) $(srcdir)/bench/pose_graphs/ceres.cc -lceres -lglog

.PHONY: bench-pose-graphs
bench-pose-graphs: bench-venv bench/pose_graphs/graphs.la bench-ceres.so demos/examples/pose_graph$(EXEEXT)
	PYTHONPATH=$(srcdir)/bench $(bench_python) $(srcdir)/bench/pose_graphs/speed.py $(bench_flags)
	PYTHONPATH=$(srcdir)/bench $(bench_python) $(srcdir)/bench/pose_graphs/false_closures.py $(bench_flags)

CLEANFILES += bench/pose_graphs/graphs.la bench-ceres.so
EXTRA_DIST += bench/pose_graphs/as_formula.py bench/pose_graphs/ceres.cc \
    bench/pose_graphs/false_closures.py bench/pose_graphs/generate.py bench/pose_graphs/speed.py

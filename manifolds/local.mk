pkginclude_HEADERS += \
    include/riemopt/combinators.h include/riemopt/conformance.h include/riemopt/geodesic.h

libinternal_la_SOURCES += \
    manifolds/batch.c manifolds/batch.h manifolds/euclidean.c manifolds/frames/frame.c \
    manifolds/frames/frame.h manifolds/frames/generalized.c manifolds/frames/grassmann.c \
    manifolds/frames/group.c manifolds/frames/retraction.c manifolds/frames/stiefel.c \
    manifolds/frames/stiefel.h manifolds/frames/stiefel_geodesic.c \
    manifolds/frames/stiefel_shoot.c manifolds/hyperbolic.c manifolds/low_rank/fixed_rank.c \
    manifolds/low_rank/psd.c manifolds/positive/doubly_stochastic.c manifolds/positive/fisher.c \
    manifolds/positive/positive.c manifolds/positive/positive.h manifolds/positive/simplex.c \
    manifolds/product/create.c manifolds/product/operations.c manifolds/product/operations.h \
    manifolds/product/parts.c manifolds/product/parts.h manifolds/shape.c manifolds/shape.h \
    manifolds/spd/bures.c manifolds/spd/bures_cloud.c manifolds/spd/chart.c manifolds/spd/chart.h \
    manifolds/spd/chart_cloud.c manifolds/spd/coordinates.c manifolds/spd/log_cholesky.c \
    manifolds/spd/log_euclidean.c manifolds/spd/metrics.h manifolds/spd/pairs.c \
    manifolds/spd/spectrum.c manifolds/sphere.c manifolds/sphere.h src/check/conformance.c \
    src/check/conformance.h src/check/conformance_algebra.c src/check/conformance_calculus.c \
    src/check/conformance_trial.c src/linalg/exponential.c src/linalg/exponential.h \
    src/linalg/polar.c src/linalg/polar.h src/linalg/solve.c src/linalg/solve.h

.PHONY: bench-operations
bench-operations: bench-venv bench-repeat.so
	$(bench_python) $(srcdir)/bench/operations.py $(bench_flags)

bench-repeat.so: bench/repeat.c
	$(AM_V_CC)$(CC) -O2 -shared -fPIC -o $@ $(srcdir)/bench/repeat.c

CLEANFILES += bench-repeat.so
EXTRA_DIST += bench/operations.py bench/repeat.c bench/twins.py

.PHONY: bench-geometry
bench-geometry: bench-venv bench-geometry.so
	$(bench_python) $(srcdir)/bench/geometry/small.py $(bench_flags)

# The peers are compiled for this processor, as a user's own code would be.
bench-geometry.so: bench/geometry/plain.c libriemopt.la
	$(AM_V_CC)$(CC) -O3 -march=native -fno-math-errno -fno-semantic-interposition $(OPENMP_CFLAGS) \
	    $(AM_CPPFLAGS) -shared -fPIC -o $@ $(srcdir)/bench/geometry/plain.c \
	    -L.libs -Wl,-rpath,$(abs_builddir)/.libs -lriemopt -lm

CLEANFILES += bench-geometry.so
EXTRA_DIST += bench/geometry/plain.c bench/geometry/small.py

include_HEADERS = include/riemopt.h
pkginclude_HEADERS += \
    include/riemopt/api.h \
    include/riemopt/check.h \
    include/riemopt/cluster.h \
    include/riemopt/combinators.h \
    include/riemopt/conformance.h \
    include/riemopt/constraints.h \
    include/riemopt/geodesic.h \
    include/riemopt/geometry.h \
    include/riemopt/gsl.h \
    include/riemopt/manifolds.h \
    include/riemopt/mean.h \
    include/riemopt/options.h \
    include/riemopt/pca.h \
    include/riemopt/point.h \
    include/riemopt/problem.h \
    include/riemopt/solver.h \
    include/riemopt/sparse.h \
    include/riemopt/spd.h \
    include/riemopt/status.h \
    include/riemopt/stepper.h \
    include/riemopt/version.h \
    include/riemopt/vtable.h
if HAVE_MPI
pkginclude_HEADERS += include/riemopt/mpi.h
endif

libinternal_la_SOURCES += \
    manifolds/spd/affine.c \
    manifolds/spd/affine.h \
    manifolds/spd/affine_mean.c \
    manifolds/spd/affine_pairwise.c \
    manifolds/spd/affine_start.c \
    manifolds/spd/bures.c \
    manifolds/spd/bures_mean.c \
    manifolds/spd/chart.c \
    manifolds/spd/chart.h \
    manifolds/spd/chart_point_set.c \
    manifolds/spd/closure.c \
    manifolds/spd/cone.c \
    manifolds/spd/cone.h \
    manifolds/spd/coordinates.c \
    manifolds/spd/create.c \
    manifolds/spd/functions.c \
    manifolds/spd/log_cholesky.c \
    manifolds/spd/log_euclidean.c \
    manifolds/spd/many.c \
    manifolds/spd/metrics.h \
    manifolds/spd/packs.c \
    manifolds/spd/packs.h \
    manifolds/spd/spectrum.c

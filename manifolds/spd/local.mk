libinternal_la_SOURCES += \
    manifolds/spd/affine.c \
    manifolds/spd/affine.h \
    manifolds/spd/bures.c \
    manifolds/spd/bures_cloud.c \
    manifolds/spd/chart.c \
    manifolds/spd/chart.h \
    manifolds/spd/chart_cloud.c \
    manifolds/spd/cloud.c \
    manifolds/spd/cone.c \
    manifolds/spd/cone.h \
    manifolds/spd/coordinates.c \
    manifolds/spd/create.c \
    manifolds/spd/functions.c \
    manifolds/spd/log_cholesky.c \
    manifolds/spd/log_euclidean.c \
    manifolds/spd/metrics.h \
    manifolds/spd/packs.c \
    manifolds/spd/packs.h \
    manifolds/spd/pairs.c \
    manifolds/spd/pairwise.c \
    manifolds/spd/spectrum.c

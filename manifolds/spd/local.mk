libinternal_la_SOURCES += \
    manifolds/spd/affine.c manifolds/spd/affine.h manifolds/spd/cloud.c manifolds/spd/cone.c \
    manifolds/spd/cone.h manifolds/spd/create.c manifolds/spd/functions.c manifolds/spd/packs.c \
    manifolds/spd/packs.h manifolds/spd/pairwise.c manifolds/spd/shrink.c

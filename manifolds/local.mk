libinternal_la_SOURCES += \
    manifolds/closed_forms.c \
    manifolds/closed_forms.h \
    manifolds/euclidean.c \
    manifolds/hyperbolic.c \
    manifolds/quaternions.c \
    manifolds/rigid_motions.c \
    manifolds/shape.c \
    manifolds/shape.h \
    manifolds/sphere.c \
    manifolds/sphere.h

include manifolds/frames/local.mk
include manifolds/low_rank/local.mk
include manifolds/positive/local.mk
include manifolds/product/local.mk
include manifolds/spd/local.mk

libinternal_la_SOURCES += \
    manifolds/frames/frame.c \
    manifolds/frames/frame.h \
    manifolds/frames/generalized.c \
    manifolds/frames/grassmann.c \
    manifolds/frames/group.c \
    manifolds/frames/retraction.c \
    manifolds/frames/stiefel.c \
    manifolds/frames/stiefel.h \
    manifolds/frames/stiefel_geodesic.c \
    manifolds/frames/stiefel_shoot.c

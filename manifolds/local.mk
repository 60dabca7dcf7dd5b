libinternal_la_SOURCES += \
    manifolds/euclidean.c manifolds/frames/frame.c manifolds/frames/frame.h \
    manifolds/frames/grassmann.c manifolds/frames/stiefel.c manifolds/shape.c manifolds/shape.h \
    manifolds/sphere.c manifolds/sphere.h

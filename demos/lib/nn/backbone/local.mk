if HAVE_NETWORKS
libfeatures_la_SOURCES += \
    demos/lib/nn/backbone/backbone.c \
    demos/lib/nn/backbone/backbone.h \
    demos/lib/nn/backbone/primitive.c \
    demos/lib/nn/backbone/primitive.h \
    demos/lib/nn/backbone/trunk.c \
    demos/lib/nn/backbone/trunk.h \
    demos/lib/nn/backbone/trunk_backward.c \
    demos/lib/nn/backbone/trunk_parts.h
endif

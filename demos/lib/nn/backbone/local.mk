if HAVE_NETWORKS
libfeatures_la_SOURCES += \
    demos/lib/nn/backbone/backbone.c \
    demos/lib/nn/backbone/backbone.h \
    demos/lib/nn/backbone/backward.c \
    demos/lib/nn/backbone/blocks.h \
    demos/lib/nn/backbone/graph.c \
    demos/lib/nn/backbone/graph.h \
    demos/lib/nn/backbone/primitive.c \
    demos/lib/nn/backbone/primitive.h
endif

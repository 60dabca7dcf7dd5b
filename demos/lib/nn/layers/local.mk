if HAVE_NETWORKS
libfeatures_la_SOURCES += \
    demos/lib/nn/layers/chain.c \
    demos/lib/nn/layers/chain.h \
    demos/lib/nn/layers/distance.c \
    demos/lib/nn/layers/layer.h \
    demos/lib/nn/layers/maps.c \
    demos/lib/nn/layers/matrix.c \
    demos/lib/nn/layers/product.c \
    demos/lib/nn/layers/spectral.c \
    demos/lib/nn/layers/vector.c
endif

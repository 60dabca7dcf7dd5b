if HAVE_NETWORKS
libfeatures_la_SOURCES += \
    demos/lib/nn/optimizer.c \
    demos/lib/nn/optimizer.h \
    demos/lib/nn/parameters.c \
    demos/lib/nn/parameters.h \
    demos/lib/nn/products.c \
    demos/lib/nn/products.h \
    demos/lib/nn/random.h \
    demos/lib/nn/tensors.c \
    demos/lib/nn/tensors.h \
    demos/lib/nn/tensors_read.c \
    demos/lib/nn/tensors_write.c
endif

include demos/lib/nn/backbone/local.mk
include demos/lib/nn/data/local.mk
include demos/lib/nn/layers/local.mk

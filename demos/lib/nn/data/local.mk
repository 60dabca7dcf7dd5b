if HAVE_NETWORKS
libfeatures_la_SOURCES += \
    demos/lib/nn/data/cache.c \
    demos/lib/nn/data/cache.h \
    demos/lib/nn/data/classes.c \
    demos/lib/nn/data/dataset.c \
    demos/lib/nn/data/dataset.h \
    demos/lib/nn/data/dataset_read.c \
    demos/lib/nn/data/extractor.c \
    demos/lib/nn/data/extractor.h \
    demos/lib/nn/data/inputs.c \
    demos/lib/nn/data/inputs.h \
    demos/lib/nn/data/names.c \
    demos/lib/nn/data/names.h \
    demos/lib/nn/data/textures.c \
    demos/lib/nn/data/textures.h \
    demos/lib/nn/data/whitening.c \
    demos/lib/nn/data/whitening.h
endif

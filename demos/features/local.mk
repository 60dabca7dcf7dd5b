# What the two networks share: tensor files, backbones, data sets and the optimizer.
features_cppflags = $(demo_cppflags) $(FEATURES_CFLAGS)
features_libs = libfeatures.la $(demo_libs)

if HAVE_NETWORKS
noinst_LTLIBRARIES += libfeatures.la
libfeatures_la_CPPFLAGS = $(features_cppflags)
libfeatures_la_LIBADD = -ldnnl $(FEATURES_LIBS) $(BLAS_LIBS) $(GSL_LIBS) $(MVEC_LIBS) -lm
libfeatures_la_SOURCES = \
    demos/features/backbone.c demos/features/backbone.h \
    demos/features/cache.c demos/features/cache.h \
    demos/features/dataset.c demos/features/dataset.h \
    demos/features/dataset_read.c \
    demos/features/extractor.c demos/features/extractor.h \
    demos/features/inputs.c demos/features/inputs.h \
    demos/features/operation.c demos/features/operation.h \
    demos/features/optimizer.c demos/features/optimizer.h \
    demos/features/parameters.c demos/features/parameters.h \
    demos/features/products.c demos/features/products.h \
    demos/features/ranking.c demos/features/ranking.h \
    demos/features/tensors.c demos/features/tensors.h \
    demos/features/tensors_read.c \
    demos/features/tensors_write.c \
    demos/features/textures.c demos/features/textures.h \
    demos/features/threads.c demos/features/threads.h \
    demos/features/trunk.c demos/features/trunk.h \
    demos/features/trunk_backward.c \
    demos/features/random.h \
    demos/features/trunk_parts.h
endif

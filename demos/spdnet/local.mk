if HAVE_NETWORKS
# The head alone, which the tests and the benchmark link too.
noinst_LTLIBRARIES += libhead.la
libhead_la_CPPFLAGS = $(features_cppflags)
libhead_la_SOURCES = \
    demos/spdnet/chain.c demos/spdnet/chain.h \
    demos/spdnet/classifier.c demos/spdnet/classifier.h \
    demos/spdnet/head.c demos/spdnet/head.h \
    demos/spdnet/layer.h \
    demos/spdnet/layer_distance.c \
    demos/spdnet/layer_maps.c \
    demos/spdnet/layer_matrix.c \
    demos/spdnet/layer_product.c \
    demos/spdnet/layer_vector.c

bin_PROGRAMS += riemopt-spdnet
man_pages += riemopt-spdnet.1 riemopt-spdnet-train.1 riemopt-spdnet-predict.1 riemopt-spdnet-index.1 \
    riemopt-spdnet-search.1 riemopt-spdnet-evaluate.1 riemopt-spdnet-features.1
riemopt-spdnet-%.1: riemopt-spdnet$(EXEEXT)
	$(call make_man_page,$<,$* --help)
riemopt_spdnet_CPPFLAGS = $(features_cppflags)
riemopt_spdnet_LDADD = libhead.la $(features_libs)
riemopt_spdnet_SOURCES = \
    demos/spdnet/checkpoint.c \
    demos/spdnet/collect.c \
    demos/spdnet/export.c \
    demos/spdnet/index.c demos/spdnet/index.h \
    demos/spdnet/index_build.c \
    demos/spdnet/index_file.c \
    demos/spdnet/main.c \
    demos/spdnet/model.c demos/spdnet/model.h \
    demos/spdnet/pictures.c demos/spdnet/pictures.h \
    demos/spdnet/predict.c \
    demos/spdnet/proposals.c \
    demos/spdnet/regions.c demos/spdnet/regions.h \
    demos/spdnet/search.c \
    demos/spdnet/sheet.c demos/spdnet/sheet.h \
    demos/spdnet/train.c \
    demos/spdnet/trainer.c demos/spdnet/trainer.h \
    demos/spdnet/trainer_start.c \
    demos/spdnet/commands.h
endif

if HAVE_NETWORKS
# The head alone, which the tests and the benchmark link too.
noinst_LTLIBRARIES += libhead.la
libhead_la_CPPFLAGS = $(features_cppflags)
libhead_la_SOURCES = \
    demos/spdnet/classifier.c demos/spdnet/classifier.h \
    demos/spdnet/head.c demos/spdnet/head.h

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
    demos/spdnet/main.c \
    demos/spdnet/model.c demos/spdnet/model.h \
    demos/spdnet/pictures.c demos/spdnet/pictures.h \
    demos/spdnet/predict.c \
    demos/spdnet/search.c \
    demos/spdnet/train.c \
    demos/spdnet/train_options.c demos/spdnet/train_options.h \
    demos/spdnet/trainer.c demos/spdnet/trainer.h \
    demos/spdnet/trainer_start.c \
    demos/spdnet/commands.h
endif

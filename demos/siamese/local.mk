if HAVE_NETWORKS
noinst_LTLIBRARIES += libsiamese.la
libsiamese_la_CPPFLAGS = $(features_cppflags)
libsiamese_la_SOURCES = \
    demos/siamese/embedding.c demos/siamese/embedding.h demos/siamese/train.c \
    demos/siamese/measures.c demos/siamese/measures.h \
    demos/siamese/tsne.c demos/siamese/tsne.h

bin_PROGRAMS += riemopt-siamese
man_pages += riemopt-siamese.1
riemopt_siamese_CPPFLAGS = $(features_cppflags)
riemopt_siamese_LDADD = libsiamese.la $(features_libs)
riemopt_siamese_SOURCES = \
    demos/siamese/choice.c \
    demos/siamese/main.c \
    demos/siamese/metric.c demos/siamese/metric.h \
    demos/siamese/samples.c demos/siamese/samples.h
endif

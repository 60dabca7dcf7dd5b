bin_PROGRAMS += riemopt-pca
man_pages += riemopt-pca.1
riemopt_pca_CPPFLAGS = $(demo_cppflags)
riemopt_pca_LDADD = $(demo_libs)
riemopt_pca_SOURCES = \
    demos/pca/draw.c \
    demos/pca/draw.h \
    demos/pca/example.c \
    demos/pca/example.h \
    demos/pca/main.c \
    demos/pca/samples.c \
    demos/pca/samples.h \
    demos/pca/scale.c \
    demos/pca/scale.h

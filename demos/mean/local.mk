bin_PROGRAMS += riemopt-mean
man_pages += riemopt-mean.1
riemopt_mean_CPPFLAGS = $(demo_cppflags)
riemopt_mean_LDADD = $(demo_libs)
riemopt_mean_SOURCES = \
    demos/mean/descriptor.c \
    demos/mean/descriptor.h \
    demos/mean/example.c \
    demos/mean/example.h \
    demos/mean/main.c \
    demos/mean/samples.c \
    demos/mean/samples.h

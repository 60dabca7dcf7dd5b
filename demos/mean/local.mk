bin_PROGRAMS += riemopt-mean
man_pages += riemopt-mean.1
riemopt_mean_CPPFLAGS = $(demo_cppflags)
riemopt_mean_LDADD = $(demo_libs)
riemopt_mean_SOURCES = \
    demos/mean/classes.c \
    demos/mean/classes.h \
    demos/mean/definite.c \
    demos/mean/definite.h \
    demos/mean/descriptor.c \
    demos/mean/descriptor.h \
    demos/mean/example.c \
    demos/mean/example.h \
    demos/mean/forms.c \
    demos/mean/forms.h \
    demos/mean/main.c \
    demos/mean/outputs.c \
    demos/mean/outputs.h \
    demos/mean/samples.c \
    demos/mean/samples.h

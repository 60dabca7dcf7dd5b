libinternal_la_SOURCES += \
    manifolds/positive/closure.c \
    manifolds/positive/doubly_stochastic.c \
    manifolds/positive/fisher.c \
    manifolds/positive/many.c \
    manifolds/positive/positive.c \
    manifolds/positive/positive.h \
    manifolds/positive/simplex.c

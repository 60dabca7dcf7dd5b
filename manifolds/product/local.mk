libinternal_la_SOURCES += \
    manifolds/product/create.c \
    manifolds/product/stand_in.c \
    manifolds/product/operations.c \
    manifolds/product/operations.h

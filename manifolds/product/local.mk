libinternal_la_SOURCES += \
    manifolds/product/create.c \
    manifolds/product/operations.c \
    manifolds/product/operations.h

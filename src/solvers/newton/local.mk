libinternal_la_SOURCES += \
    src/solvers/newton/arc.c \
    src/solvers/newton/levenberg_marquardt.c \
    src/solvers/newton/model.c \
    src/solvers/newton/model.h \
    src/solvers/newton/sparse.c \
    src/solvers/newton/trust_regions.c

libinternal_la_SOURCES += \
    src/solvers/constrained/lagrangian.c \
    src/solvers/constrained/lagrangian.h \
    src/solvers/constrained/penalty.c \
    src/solvers/constrained/slopes.c \
    src/solvers/constrained/slopes.h \
    src/solvers/constrained/weights.c

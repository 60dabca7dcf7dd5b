libinternal_la_SOURCES += \
    src/solvers/constrained/lagrangian.c

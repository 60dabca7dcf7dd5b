libinternal_la_SOURCES += \
    src/solvers/nonsmooth/proximal.c \
    src/solvers/nonsmooth/subgradient.c

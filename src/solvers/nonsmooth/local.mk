libinternal_la_SOURCES += \
    src/solvers/nonsmooth/proximal.c \
    src/solvers/nonsmooth/subgradient.c \
    src/solvers/nonsmooth/tangent_prox.c \
    src/solvers/nonsmooth/tangent_prox.h

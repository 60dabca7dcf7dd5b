libinternal_la_SOURCES += \
    src/solvers/nonsmooth/dilation.c \
    src/solvers/nonsmooth/dilation.h \
    src/solvers/nonsmooth/directions.h \
    src/solvers/nonsmooth/proximal.c \
    src/solvers/nonsmooth/subgradient.c \
    src/solvers/nonsmooth/tangent_prox.c \
    src/solvers/nonsmooth/tangent_prox.h

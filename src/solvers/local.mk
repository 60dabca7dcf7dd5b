libinternal_la_SOURCES += \
    src/solvers/methods.c \
    src/solvers/multistart.c \
    src/solvers/own_method.c \
    src/solvers/solver.c \
    src/solvers/solver.h

pkginclude_HEADERS += include/riemopt/method.h

include src/solvers/constrained/local.mk
include src/solvers/derivative_free/local.mk
include src/solvers/driver/local.mk
include src/solvers/line_search/local.mk
include src/solvers/newton/local.mk
include src/solvers/nonsmooth/local.mk
include src/solvers/stochastic/local.mk

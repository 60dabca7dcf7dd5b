libinternal_la_SOURCES += \
    src/solvers/driver/audit.c \
    src/solvers/driver/audit.h \
    src/solvers/driver/boundary.c \
    src/solvers/driver/boundary.h \
    src/solvers/driver/cone_audit.c \
    src/solvers/driver/cone_audit.h \
    src/solvers/driver/convergence.c \
    src/solvers/driver/driver.c \
    src/solvers/driver/evaluate.c \
    src/solvers/driver/examine.c \
    src/solvers/driver/examine.h \
    src/solvers/driver/krylov.c \
    src/solvers/driver/krylov.h \
    src/solvers/driver/lift.c \
    src/solvers/driver/lift.h \
    src/solvers/driver/method.h \
    src/solvers/driver/noise.c \
    src/solvers/driver/store.c \
    src/solvers/driver/store.h \
    src/solvers/driver/survey.c \
    src/solvers/driver/trace.c \
    src/solvers/driver/trace.h \
    src/solvers/driver/trials.c \
    src/solvers/driver/trials.h \
    src/solvers/driver/units.c \
    src/solvers/driver/units.h

libinternal_la_SOURCES += \
    src/solvers/stochastic/adam.c \
    src/solvers/stochastic/epochs.c \
    src/solvers/stochastic/nag.c \
    src/solvers/stochastic/rule.c \
    src/solvers/stochastic/rule.h \
    src/solvers/stochastic/schedule.c \
    src/solvers/stochastic/schedule.h \
    src/solvers/stochastic/sgd.c \
    src/solvers/stochastic/snapshot.c \
    src/solvers/stochastic/snapshot.h \
    src/solvers/stochastic/srg.c \
    src/solvers/stochastic/stepper.c \
    src/solvers/stochastic/stepper.h \
    src/solvers/stochastic/stepper_factors.c \
    src/solvers/stochastic/stepper_state.c \
    src/solvers/stochastic/svrg.c \
    src/solvers/stochastic/vrnag.c

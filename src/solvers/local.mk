libinternal_la_SOURCES += \
    src/solvers/cg.c src/solvers/convergence.c src/solvers/driver.c src/solvers/epochs.c \
    src/solvers/evaluate.c src/solvers/line_search.c src/solvers/line_search.h \
    src/solvers/method.h src/solvers/methods.c src/solvers/nag.c src/solvers/pace.c \
    src/solvers/pace.h src/solvers/pool.c src/solvers/pool.h src/solvers/rule.c \
    src/solvers/rule.h src/solvers/sgd.c src/solvers/snapshot.c src/solvers/snapshot.h \
    src/solvers/solver.c src/solvers/solver.h src/solvers/stepper.c src/solvers/svrg.c \
    src/solvers/trace.c src/solvers/trace.h src/solvers/trust_regions.c src/solvers/vrnag.c

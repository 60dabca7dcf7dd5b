pkginclude_HEADERS += include/riemopt/cluster.h include/riemopt/constraints.h

libinternal_la_SOURCES += \
    src/solvers/adam.c src/solvers/arc.c src/solvers/bb.c src/solvers/cg.c \
    src/solvers/convergence.c src/solvers/descent.c src/solvers/driver.c src/solvers/epochs.c \
    src/solvers/evaluate.c src/solvers/lagrangian.c src/solvers/lbfgs.c src/solvers/lbfgs.h \
    src/solvers/levenberg_marquardt.c src/solvers/line_search.c src/solvers/line_search.h \
    src/solvers/method.h src/solvers/methods.c src/solvers/model.c src/solvers/model.h \
    src/solvers/multistart.c src/solvers/nag.c src/solvers/nelder_mead.c src/solvers/pace.c \
    src/solvers/pace.h src/solvers/particle_swarm.c src/solvers/penalty.c src/solvers/pool.c \
    src/solvers/pool.h src/solvers/proximal.c src/solvers/rule.c src/solvers/rule.h \
    src/solvers/sgd.c src/solvers/snapshot.c src/solvers/snapshot.h src/solvers/solver.c \
    src/solvers/solver.h src/solvers/srg.c src/solvers/stepper.c src/solvers/subgradient.c \
    src/solvers/svrg.c src/solvers/trace.c src/solvers/trace.h src/solvers/trust_regions.c \
    src/solvers/vrnag.c

include src/check/checkers.mk
include src/mpi/local.mk

check_PROGRAMS += option-page
option_page_SOURCES = tests/solvers/option_page.c
TESTS += tests/solvers/option_page.sh
EXTRA_DIST += tests/solvers/option_page.sh

.PHONY: options-page
options-page: option-page$(EXEEXT)
	./option-page$(EXEEXT) > $(srcdir)/docs/options.md

include demos/examples/local.mk
include bench/solvers.mk

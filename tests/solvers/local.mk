if HAVE_CRITERION
test_solvers_SOURCES += \
    tests/solvers/every_solver.h \
    tests/solvers/test_search.c \
    tests/solvers/test_smooth.c
endif

check_PROGRAMS += option-page
option_page_SOURCES = tests/solvers/option_page.c
TESTS += tests/solvers/option_page.sh
EXTRA_DIST += tests/solvers/option_page.sh

.PHONY: options-page
options-page: option-page$(EXEEXT)
	./option-page$(EXEEXT) > $(srcdir)/docs/options.md

include tests/solvers/constrained/local.mk
include tests/solvers/driver/local.mk
include tests/solvers/newton/local.mk
include tests/solvers/stochastic/local.mk
include tests/solvers/published/local.mk
include tests/solvers/nonsmooth/local.mk

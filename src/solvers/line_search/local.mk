libinternal_la_SOURCES += \
    src/solvers/line_search/bb.c \
    src/solvers/line_search/cg.c \
    src/solvers/line_search/descent.c \
    src/solvers/line_search/lbfgs.c \
    src/solvers/line_search/lbfgs.h \
    src/solvers/line_search/line_search.c \
    src/solvers/line_search/line_search.h

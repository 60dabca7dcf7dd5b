pkginclude_HEADERS += include/riemopt/formula.h

libinternal_la_SOURCES += \
    src/formula/bindings.c \
    src/formula/blocks.c \
    src/formula/compile.c \
    src/formula/derivative.c \
    src/formula/derivative.h \
    src/formula/entrywise.c \
    src/formula/entrywise.h \
    src/formula/evaluator.c \
    src/formula/evaluator.h \
    src/formula/formula.c \
    src/formula/formula.h \
    src/formula/functions.c \
    src/formula/graph.c \
    src/formula/graph.h \
    src/formula/kernels.h \
    src/formula/language.c \
    src/formula/loops.c \
    src/formula/matmul.c \
    src/formula/matrices.c \
    src/formula/operations.c \
    src/formula/problem.c \
    src/formula/program.h \
    src/formula/run.c \
    src/formula/schedule.c \
    src/formula/subscript.c \
    src/formula/syntax.c \
    src/formula/syntax.h \
    src/formula/value.c \
    src/formula/value.h \
    src/formula/view.c

kernel_sources += src/formula/kernels.c

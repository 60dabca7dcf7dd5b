bin_PROGRAMS += riemopt-solve
man_pages += riemopt-solve.1
riemopt_solve_CPPFLAGS = $(demo_cppflags)
riemopt_solve_LDADD = $(demo_libs)
riemopt_solve_SOURCES = \
    demos/solve/arguments.c \
    demos/solve/arguments.h \
    demos/solve/data.c \
    demos/solve/data.h \
    demos/solve/example.c \
    demos/solve/example.h \
    demos/solve/main.c \
    demos/solve/unknown.c \
    demos/solve/unknown.h

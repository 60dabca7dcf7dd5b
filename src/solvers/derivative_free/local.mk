libinternal_la_SOURCES += \
    src/solvers/derivative_free/nelder_mead.c \
    src/solvers/derivative_free/particle_swarm.c

if HAVE_CRITERION
test_solvers_SOURCES += \
    tests/solvers/driver/test_audit.c \
    tests/solvers/driver/test_defaults.c \
    tests/solvers/driver/test_differences.c \
    tests/solvers/driver/test_driver.c \
    tests/solvers/driver/test_faults.c \
    tests/solvers/driver/test_hard_costs.c \
    tests/solvers/driver/test_noise.c \
    tests/solvers/driver/test_own_method.c \
    tests/solvers/driver/test_passes.c \
    tests/solvers/driver/test_solved.c \
    tests/solvers/driver/test_solved_on_manifolds.c \
    tests/solvers/driver/test_well_scaled.c
endif

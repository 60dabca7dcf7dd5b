if HAVE_CRITERION
test_manifolds_SOURCES += \
    tests/manifolds/spd/test_boundary.c \
    tests/manifolds/spd/test_functions.c \
    tests/manifolds/spd/test_lanes.c \
    tests/manifolds/spd/test_metrics.c
endif

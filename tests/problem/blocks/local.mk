if HAVE_CRITERION
test_solvers_SOURCES += \
    tests/problem/blocks/graphs.c \
    tests/problem/blocks/graphs.h \
    tests/problem/blocks/test_blocks.c \
    tests/problem/blocks/test_pose_graphs.c \
    tests/problem/blocks/test_steps.c \
    tests/linalg/sparse/test_system.c
endif

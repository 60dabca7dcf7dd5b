if HAVE_CRITERION
test_manifolds_SOURCES += \
    tests/manifolds/test_cases.c \
    tests/manifolds/test_closed_forms.c \
    tests/manifolds/test_conformance.c \
    tests/manifolds/test_docs.c \
    tests/manifolds/test_frames.c \
    tests/manifolds/test_groups.c \
    tests/manifolds/test_hyperbolic.c \
    tests/manifolds/test_input.c \
    tests/manifolds/test_low_rank.c \
    tests/manifolds/test_planted.c \
    tests/manifolds/test_positive.c \
    tests/manifolds/test_positive_powers.c \
    tests/manifolds/test_product.c \
    tests/manifolds/test_solvers.c
endif

include tests/manifolds/spd/local.mk

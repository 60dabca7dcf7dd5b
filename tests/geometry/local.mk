if HAVE_CRITERION
test_library_SOURCES += \
    tests/geometry/test_pairwise.c \
    tests/geometry/test_vtable.c
test_manifolds_SOURCES += \
    tests/geometry/test_chords.c \
    tests/geometry/test_leaves.c
endif

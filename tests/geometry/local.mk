if HAVE_CRITERION
test_library_SOURCES += \
    tests/geometry/test_pairwise.c \
    tests/geometry/test_vtable.c
endif

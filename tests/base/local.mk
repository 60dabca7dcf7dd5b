if HAVE_CRITERION
test_library_SOURCES += \
    tests/base/test_memory.c \
    tests/base/test_options.c \
    tests/base/test_parallel.c
endif

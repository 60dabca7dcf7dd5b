if HAVE_CRITERION
test_demos_SOURCES += \
    tests/demos/lib/cli/test_memory.c
endif

if HAVE_CRITERION
test_programs_SOURCES += \
    tests/demos/solve/test_program.c
endif

if HAVE_CRITERION
if HAVE_CSV
test_programs_SOURCES += \
    tests/demos/solve/test_program.c
endif
endif

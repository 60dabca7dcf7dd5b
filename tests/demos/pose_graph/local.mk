if HAVE_CRITERION
test_programs_SOURCES += tests/demos/pose_graph/test_program.c
endif

if HAVE_CRITERION
test_library_SOURCES += tests/statistics/covariance/test_covariance.c
endif

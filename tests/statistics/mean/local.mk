if HAVE_CRITERION
test_library_SOURCES += \
    tests/statistics/mean/test_mean.c \
    tests/statistics/mean/test_median.c \
    tests/statistics/mean/test_spread.c
endif

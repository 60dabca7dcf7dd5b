if HAVE_CRITERION
test_library_SOURCES += \
    tests/statistics/pca/test_pca.c \
    tests/statistics/pca/test_problem.c \
    tests/statistics/pca/test_routes.c
endif

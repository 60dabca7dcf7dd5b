libinternal_la_SOURCES += \
    src/statistics/pca/estimate.c \
    src/statistics/pca/estimate.h \
    src/statistics/pca/operator.c \
    src/statistics/pca/operator.h \
    src/statistics/pca/pca.c \
    src/statistics/pca/problem.c \
    src/statistics/pca/problem.h \
    src/statistics/pca/samples.c \
    src/statistics/pca/samples.h \
    src/statistics/pca/sparse.c \
    src/statistics/pca/sparse.h \
    src/statistics/pca/subspace.c \
    src/statistics/pca/subspace.h

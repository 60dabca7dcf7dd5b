libinternal_la_SOURCES += \
    src/statistics/pca/covariance.c \
    src/statistics/pca/covariance.h \
    src/statistics/pca/pca.c \
    src/statistics/pca/problem.c \
    src/statistics/pca/problem.h \
    src/statistics/pca/sketch.c \
    src/statistics/pca/sketch.h

pkginclude_HEADERS += include/riemopt/covariance.h
libinternal_la_SOURCES += \
    src/statistics/covariance/diagnose.c \
    src/statistics/covariance/estimate.c \
    src/statistics/covariance/set.c \
    src/statistics/covariance/set.h \
    src/statistics/covariance/symmetry.c \
    src/statistics/covariance/transform.c

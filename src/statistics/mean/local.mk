libinternal_la_SOURCES += \
    src/statistics/mean/mean.c \
    src/statistics/mean/median.c \
    src/statistics/mean/points.c \
    src/statistics/mean/points.h \
    src/statistics/mean/search.c \
    src/statistics/mean/start.c \
    src/statistics/mean/sums.c

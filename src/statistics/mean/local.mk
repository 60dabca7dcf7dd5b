libinternal_la_SOURCES += \
    src/statistics/mean/mean.c \
    src/statistics/mean/median.c \
    src/statistics/mean/sample.c \
    src/statistics/mean/sample.h

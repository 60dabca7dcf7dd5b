libinternal_la_SOURCES += \
    manifolds/low_rank/fixed_rank.c \
    manifolds/low_rank/psd.c

if HAVE_NETWORKS
libfeatures_la_SOURCES += \
    demos/lib/retrieval/ranking.c \
    demos/lib/retrieval/ranking.h
endif

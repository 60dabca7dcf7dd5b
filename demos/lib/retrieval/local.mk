if HAVE_NETWORKS
libfeatures_la_SOURCES += \
    demos/lib/retrieval/index.c \
    demos/lib/retrieval/index.h \
    demos/lib/retrieval/index_build.c \
    demos/lib/retrieval/index_file.c \
    demos/lib/retrieval/proposals.c \
    demos/lib/retrieval/protocol.c \
    demos/lib/retrieval/protocol.h \
    demos/lib/retrieval/ranking.c \
    demos/lib/retrieval/ranking.h \
    demos/lib/retrieval/regions.c \
    demos/lib/retrieval/regions.h \
    demos/lib/retrieval/search.c \
    demos/lib/retrieval/search.h \
    demos/lib/retrieval/sheet.c \
    demos/lib/retrieval/sheet.h
endif

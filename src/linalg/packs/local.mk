libinternal_la_SOURCES += \
    src/linalg/packs/choose.c \
    src/linalg/packs/choose.h \
    src/linalg/packs/complex_single.c \
    src/linalg/packs/single.c \
    src/linalg/packs/single.h

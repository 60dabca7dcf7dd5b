libinternal_la_SOURCES += \
    src/check/blocks.c \
    src/check/conformance.c \
    src/check/conformance.h \
    src/check/conformance_algebra.c \
    src/check/conformance_calculus.c \
    src/check/conformance_structure.c \
    src/check/conformance_trial.c \
    src/check/derivatives.c \
    src/check/maps.c \
    src/check/slope.c \
    src/check/slope.h

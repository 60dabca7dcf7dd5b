pkginclude_HEADERS += include/riemopt/check.h
libinternal_la_SOURCES += \
    src/check/derivatives.c src/check/maps.c src/check/slope.c src/check/slope.h

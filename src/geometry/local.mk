pkginclude_HEADERS += include/riemopt/group.h

libinternal_la_SOURCES += \
    src/geometry/arrays.c \
    src/geometry/basis.c \
    src/geometry/chord_sums.c \
    src/geometry/chords.c \
    src/geometry/chords.h \
    src/geometry/defaults.c \
    src/geometry/defaults.h \
    src/geometry/group_law.c \
    src/geometry/group_law.h \
    src/geometry/gsl.c \
    src/geometry/interpolate.c \
    src/geometry/leaves.c \
    src/geometry/leaves.h \
    src/geometry/manifold.c \
    src/geometry/manifold.h \
    src/geometry/many.c \
    src/geometry/many.h \
    src/geometry/pairwise.c \
    src/geometry/point.c \
    src/geometry/point_set.c \
    src/geometry/point_set.h \
    src/geometry/stand_in.c \
    src/geometry/stand_in.h \
    src/geometry/thread_pool.c \
    src/geometry/thread_pool.h \
    src/geometry/tree.c \
    src/geometry/workspace.c

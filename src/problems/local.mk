libinternal_la_SOURCES += \
    src/problems/mean.c src/problems/pca.c src/problems/pca_problem.c src/problems/pca_problem.h \
    src/problems/scatter.c src/problems/scatter.h src/problems/sketch.c src/problems/sketch.h
libinternal_la_SOURCES += src/problems/median.c src/problems/sample.c src/problems/sample.h

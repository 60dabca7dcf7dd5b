libdemo_la_SOURCES += \
    demos/lib/compare/job.c \
    demos/lib/compare/job.h \
    demos/lib/compare/plan.c \
    demos/lib/compare/plan.h \
    demos/lib/compare/ranks.c \
    demos/lib/compare/ranks.h \
    demos/lib/compare/runs.c \
    demos/lib/compare/runs.h \
    demos/lib/compare/runs_plot.c \
    demos/lib/compare/sample_set.c \
    demos/lib/compare/sample_set.h

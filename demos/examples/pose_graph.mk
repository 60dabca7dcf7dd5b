# The one example that is a program for real files, so plain `make` builds it.
noinst_PROGRAMS = demos/examples/pose_graph
pose_graph_parts = \
    demos/examples/g2o.c \
    demos/examples/g2o.h \
    demos/examples/pose_graph_chordal.c \
    demos/examples/pose_graph_chordal.h
demos_examples_pose_graph_CPPFLAGS = $(demo_cppflags)
demos_examples_pose_graph_LDADD = $(demo_libs)
demos_examples_pose_graph_SOURCES = demos/examples/pose_graph.c $(pose_graph_parts)

# Each example checks its own answer. Automake finds the source of NAME in NAME.c.
examples = \
    demos/examples/completion \
    demos/examples/gaussian_mixture \
    demos/examples/hierarchy \
    demos/examples/max_cut \
    demos/examples/nearest_correlation \
    demos/examples/nearest_mean \
    demos/examples/own_manifold \
    demos/examples/own_solver \
    demos/examples/phase_retrieval \
    demos/examples/sparse_pca \
    demos/examples/sphere_packing \
    demos/examples/synchronization \
    demos/examples/tree_embedding
check_PROGRAMS += $(examples)
TESTS += $(examples)

# For every program that names no libraries of its own.
LDADD = libriemopt.la -lm

# The one example that is a program for real files, so plain `make` builds it.
noinst_PROGRAMS = demos/examples/pose_graph
pose_graph_parts = \
    demos/examples/g2o.c \
    demos/examples/g2o.h \
    demos/examples/pose_graph_chordal.c \
    demos/examples/pose_graph_chordal.h
demos_examples_pose_graph_CPPFLAGS = $(demo_cppflags)
demos_examples_pose_graph_LDADD = $(demo_libs) $(GSL_LIBS)
demos_examples_pose_graph_SOURCES = demos/examples/pose_graph.c $(pose_graph_parts) \
    demos/examples/pose_graph_robust.c demos/examples/pose_graph_robust.h

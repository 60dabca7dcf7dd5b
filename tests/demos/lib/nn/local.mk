if HAVE_CRITERION
if HAVE_NETWORKS
test_networks_SOURCES += \
    tests/demos/lib/nn/support.c \
    tests/demos/lib/nn/support.h \
    tests/demos/lib/nn/test_backbone.c \
    tests/demos/lib/nn/test_files.c
endif
endif

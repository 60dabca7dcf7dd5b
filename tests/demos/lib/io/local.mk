if HAVE_CRITERION
test_demos_SOURCES += \
    tests/demos/lib/io/test_binary.c \
    tests/demos/lib/io/test_labels.c \
    tests/demos/lib/io/test_output.c
if HAVE_CSV
test_demos_SOURCES += \
    tests/demos/lib/io/test_table_rules.c \
    tests/demos/lib/io/test_tables.c
endif
if HAVE_MATIO
test_demos_SOURCES += \
    tests/demos/lib/io/test_matlab.c
endif
if HAVE_ZIP
test_demos_SOURCES += \
    tests/demos/lib/io/test_npz.c
endif
if HAVE_MAGICK
test_demos_SOURCES += \
    tests/demos/lib/io/test_images.c
endif
endif

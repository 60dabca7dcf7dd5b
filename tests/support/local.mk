if HAVE_CRITERION
check_LTLIBRARIES += libsupport.la
libsupport_la_CPPFLAGS = $(test_cppflags)
libsupport_la_SOURCES = \
    tests/support/cases.c \
    tests/support/cases.h \
    tests/support/catalogue.c \
    tests/support/catalogue.h \
    tests/support/checks.c \
    tests/support/checks.h \
    tests/support/costs.c \
    tests/support/costs.h
endif

if HAVE_CRITERION
test_library_SOURCES += \
    tests/linalg/test_decompose.c \
    tests/linalg/test_kernels.c

# `make check` uses the best kernels. This repeats the library's tests on each set that can run here.
EXTRA_PROGRAMS += kernel-sets
kernel_sets_CPPFLAGS = $(library_cppflags)
kernel_sets_LDADD = libinternal.la
kernel_sets_SOURCES = tests/linalg/kernel_sets.c
kernel_tests = test-library$(EXEEXT) test-manifolds$(EXEEXT) test-solvers$(EXEEXT)
check-kernels: kernel-sets$(EXEEXT) $(kernel_tests)
	set -e; sets=$$(./kernel-sets); for set in $$sets; do \
	    echo "kernels: $$set"; \
	    for test in $(kernel_tests); do RIEMOPT_KERNELS=$$set ./$$test; done; \
	done
endif
.PHONY: check-kernels

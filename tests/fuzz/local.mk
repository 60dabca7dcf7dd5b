# `make fuzz` runs each parser under libFuzzer, ASan and UBSan, for FUZZ_SECONDS. It needs clang.
# A target NAME is the program fuzz/NAME, with its seeds in tests/fuzz/seeds/NAME. What it learns
# stays in fuzz/NAME.corpus, and an input that fails in fuzz/NAME-crash-*.
FUZZ_CC = clang
FUZZ_SECONDS = 60
fuzz_targets = npy idx tables options
EXTRA_DIST += tests/fuzz/arrays.c tests/fuzz/options.c tests/fuzz/seeds

# The C files among the prerequisites are instrumented, and the archives supply the rest.
fuzz_link = $(AM_V_CCLD)$(MKDIR_P) fuzz && $(FUZZ_CC) -std=c11 -g -O1 \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION -I. $(library_cppflags) $(libdemo_la_CPPFLAGS) \
    $(filter %.c,$^) .libs/libdemo.a .libs/libinternal.a \
    $(libdemo_la_LIBADD) $(BLAS_LIBS) $(GSL_LIBS) $(MVEC_LIBS) $(fuzz_openmp) -o $@
fuzz_openmp = $(if $(findstring clang,$(CC)),$(OPENMP_CFLAGS),$(OPENMP_CFLAGS:-fopenmp=-lgomp))
fuzz_archives = libdemo.la libinternal.la
fuzz_reader = demos/lib/io/array.c demos/lib/cli/memory.c \
    $(filter demos/lib/io/formats/%.c,$(libdemo_la_SOURCES))

fuzz/npy: tests/fuzz/arrays.c $(fuzz_reader) $(fuzz_archives)
	$(fuzz_link)
fuzz/idx fuzz/tables: fuzz/npy
	$(AM_V_GEN)cp $< $@
fuzz/options: tests/fuzz/options.c src/base/options.c $(fuzz_archives)
	$(fuzz_link)

EXTRA_DIST += tests/fuzz/safetensors.c
if HAVE_NETWORKS
fuzz_targets += safetensors
fuzz/safetensors: tests/fuzz/safetensors.c demos/lib/cli/memory.c demos/lib/nn/backbone/backbone.c \
    demos/lib/nn/parameters.c demos/lib/nn/tensors.c demos/lib/nn/tensors_read.c \
    $(fuzz_archives)
	$(fuzz_link) $(FEATURES_CFLAGS) $(FEATURES_LIBS)
endif

fuzz-%: fuzz/%
	$(MKDIR_P) $<.corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_final_stats=1 \
	    -artifact_prefix=$<- $<.corpus $(srcdir)/tests/fuzz/seeds/$*
fuzz: $(fuzz_targets:%=fuzz-%)
clean-fuzz:
	rm -rf fuzz
clean-local: clean-fuzz
.PHONY: fuzz clean-fuzz

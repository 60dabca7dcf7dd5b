include tests/demos/lib/cli/local.mk
include tests/demos/lib/compare/local.mk
include tests/demos/lib/io/local.mk
include tests/demos/lib/nn/local.mk

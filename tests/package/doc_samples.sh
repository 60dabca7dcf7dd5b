#!/bin/sh
# Compiles and runs every C program in the README and the manual. Run from the build folder.
set -eu
# shellcheck source=tests/package/fences.sh
. "$SOURCE_DIR/tests/package/fences.sh"
# shellcheck source=tests/mpi/launch.sh
. "$SOURCE_DIR/tests/mpi/launch.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fences c "$work" "$SOURCE_DIR/README.md" "$SOURCE_DIR"/docs/*.md
passed=0
for sample in "$work"/*.c; do
    libraries="libriemopt.la $(pkg-config --libs gsl)" run=
    if grep -q riemopt/mpi.h "$sample"; then
        [ -e mpi-shards ] || continue # this build runs no MPI
        libraries="libriemopt-mpi.la $libraries $MPI_FLAGS" run='launch 2'
    fi
    # shellcheck disable=SC2086
    $LINK -std=c11 -Wall -Wextra -Werror -I"$SOURCE_DIR/include" "$sample" $libraries -o "$work/sample"
    (cd "$work" && $run ./sample >output 2>&1) || {
        cat "$work/output"
        echo "the sample ${sample##*/} failed"
        exit 1
    }
    passed=$((passed + 1))
done
echo "samples: $passed passed, 0 failed"

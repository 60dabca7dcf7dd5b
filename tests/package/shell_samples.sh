#!/bin/bash
# shell_samples.sh BINDIR LIBDIR: runs the manual's shell commands on the installed files, with small
# stand-ins for the reader's data. It leaves out those that build riemopt itself or need a download.
set -euo pipefail
shopt -s lastpipe
export PATH="$1:$PATH" PKG_CONFIG_PATH="$2/pkgconfig" LD_LIBRARY_PATH="$2"
# shellcheck source=tests/package/fences.sh
. "$SOURCE_DIR/tests/package/fences.sh"
# shellcheck source=tests/mpi/launch.sh
. "$SOURCE_DIR/tests/mpi/launch.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
left_out='^(\./bootstrap|(sudo )?make|curl) |[$]data|^data='

# `mpirun -n RANKS PROGRAM...`, kept to this machine.
mpirun() {
    launch "${@:2}"
}

# The networks see small images, and hardly train.
riemopt-spdnet() {
    local brief=()
    [[ $* != *--backbone* ]] || brief=(--size 32)
    [[ $1 != train ]] || brief+=(--epochs 1)
    command riemopt-spdnet "$@" "${brief[@]}"
}

riemopt-siamese() {
    command riemopt-siamese "$@" --size 32 --steps 5
}

# put_image SEED FILE
put_image() {
    mkdir -p "$(dirname "$2")"
    awk -v seed="$1" 'BEGIN { srand(seed); print "P2 80 60 255"
        for (i = 0; i < 4800; i++) print int(256 * rand()) }' >"$2"
}

put_programs() {
    fences c . "$SOURCE_DIR/README.md" "$SOURCE_DIR"/docs/{checkers,mpi,tutorial}.md
    mv README-*.c first.c
    local steps=(tutorial-*.c)
    mv "${steps[0]}" align.c
    mv mpi-*.c shards.c
    ln -s "$SOURCE_DIR/demos" demos
    mkdir -p build/demos/examples
    local flags
    pkg-config --cflags --libs riemopt | read -ra flags
    cc -O2 demos/examples/completion.c "${flags[@]}" -o build/demos/examples/completion
    cc checkers-*.c "${flags[@]}" -o checkers
    ./checkers
}

put_arrays() {
    printf '2,1,1,3\n5,-1,-1,1\n1,0,0,9\n4,2,2,7\n' >table.csv
    riemopt-mean table.csv --matrices covariances.npy
    cp covariances.npy cov.npy
    cp covariances.npy new.npy
    printf 'label\n0\n1\n0\n1\n' >labels.csv
    cp labels.csv new-labels.csv
}

# A model can stand in for a backbone, and the content of an image tells its format.
put_images() {
    cp "$SOURCE_DIR/tests/demos/spdnet/stored/model-1" resnet18.safetensors
    for i in {1..12}; do
        put_image "$i" "photos/$((i % 4))/$i.pgm"
    done
    ln -s photos test-photos
    ln -s photos queries
    put_image 13 new.jpg
    put_image 14 query.jpg
    riemopt-spdnet index --images photos --backbone resnet18.safetensors --out gallery.index
    riemopt-spdnet features --images photos --backbone resnet18.safetensors --out maps.npy \
        --out-labels labels.npy
    cp maps.npy vectors.npy
}

put_programs >log
type -P gnuplot >log || left_out+='|^gnuplot'
pkg-config --exists riemopt-mpi || left_out+='|mpirun'
if [ -e "$1/riemopt-spdnet" ]; then put_images >log; else left_out+='|^riemopt-s'; fi
put_arrays >log

fences sh . "$SOURCE_DIR/README.md" "$SOURCE_DIR"/docs/*.md
passed=0
printf '%s\n' ./*.sh | sort --version-sort | xargs cat | while read -r line; do
    while [[ $line == *\\ ]] && read -r more; do
        line="${line%?}$more"
    done
    [[ ! $line =~ $left_out ]] || continue
    eval "$line" >log 2>&1 </dev/null || {
        cat log
        echo "this sample failed: $line"
        exit 1
    }
    passed=$((passed + 1))
done
echo "shell samples: $passed passed, 0 failed"

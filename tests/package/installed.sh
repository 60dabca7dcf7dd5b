#!/bin/sh
# installed.sh BINDIR LIBDIR: builds the manual's samples against the installed library, as users do.
# shellcheck disable=SC2046
set -eu
bindir=$1 libdir=$2
# shellcheck source=tests/package/fences.sh
. "$SOURCE_DIR/tests/package/fences.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PKG_CONFIG_PATH="$libdir/pkgconfig:${PKG_CONFIG_PATH:-}" LD_LIBRARY_PATH="$libdir"

fences c . "$SOURCE_DIR/README.md"
fences cmake . "$SOURCE_DIR/docs/install.md"
fences python . "$SOURCE_DIR/docs/install.md"
mv README-*.c first.c
mv install-*.cmake CMakeLists.txt

echo "shared, static, and from CMake"
$CC first.c $(pkg-config --cflags --libs riemopt) -o shared
./shared
$CC first.c $(pkg-config --static --cflags --libs riemopt | sed 's/-lriemopt/-l:libriemopt.a/') -o static
LD_LIBRARY_PATH='' ./static
cmake -S . -B cmake >/dev/null
cmake --build cmake >/dev/null
cmake/first

echo "every header alone, in C and in C++"
for header in "$(pkg-config --variable=includedir riemopt)"/riemopt/*.h; do
    [ "${header##*/}" != mpi.h ] || continue
    for compiler in "$CC -x c -std=c11" "c++ -x c++"; do
        echo "#include <riemopt/${header##*/}>" |
            $compiler -Wall -Wextra -Werror -fsyntax-only $(pkg-config --cflags riemopt) -
    done
done

echo "after an exception, and after dlclose"
c++ "$SOURCE_DIR/tests/package/throw.cpp" $(pkg-config --cflags --libs riemopt) -o throw
./throw
$CC "$SOURCE_DIR/tests/package/unload.c" $(pkg-config --cflags riemopt) -ldl -o unload
./unload

echo "the BLAS serves the products even with -lgsl first"
$CC first.c -Wl,--no-as-needed -lgsl -lgslcblas $(pkg-config --cflags --libs riemopt) -o after_gsl
LD_BIND_NOW=1 LD_DEBUG=bindings ./after_gsl 2>&1 | grep 'binding file [^ ]*libriemopt' >bound
grep -q dgemm_ bound
if grep libgslcblas bound; then exit 1; fi

echo "only the names in the headers are exported"
for symbol in $(nm -D --defined-only --format=just-symbols "$libdir/libriemopt.so"); do
    grep -rqw "$symbol" "$(pkg-config --variable=includedir riemopt)" || {
        echo "$symbol is exported"
        exit 1
    }
done

echo "from Python"
python3 install-*.python

echo "the programs"
for program in "$bindir"/riemopt-*; do
    [ ! -e "$program" ] || "$program" --version
done

#!/bin/sh
# The programs under mpirun give the answer of one process, with uneven and empty shards.
. "${SOURCE_DIR:?}/tests/mpi/launch.sh"
set -e
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

same_on_three_ranks() {
    "$@" "${output:---out}" "$work/alone.csv" >/dev/null 2>&1
    launch 3 "$@" "${output:---out}" "$work/together.csv" >/dev/null 2>"$work/log" || { cat "$work/log"; false; }
    paste -d, "$work/alone.csv" "$work/together.csv" | awk -F, '
        { for (i = 1; i <= NF / 2; i++) { seen++; wrong += ($i - $(i + NF / 2)) ^ 2 > 1e-16 } }
        END { exit wrong || !seen }'
    rm "$work/alone.csv" "$work/together.csv"
}

printf '2,1,1,3\n5,-1,-1,1\n' >"$work/two.csv"
printf '2,1,1,3\n5,-1,-1,1\n1,0,0,9\n4,2,2,7\n6.5,0.5,0.5,1\n' >"$work/five.csv"
same_on_three_ranks ./riemopt-mean "$work/two.csv"
same_on_three_ranks ./riemopt-mean "$work/five.csv" --median
same_on_three_ranks ./riemopt-pca "$work/five.csv" --rank 2 --set tol=0

for rows in two five; do
    same_on_three_ranks ./riemopt-solve --minimize 'mean(cosh(A @ x - 1)) + sum(A @ x) / 9 + x @ x' \
        --var x=euclidean:4 --data "A=$work/$rows.csv" --terms A
done

# Eight rows of four are two matrices one under another, or eight of order 2: symmetry tells.
printf '%s\n' 9,1,2,3 1,8,4,2 2,4,7,1 3,2,1,6 5,0,1,0 0,5,0,2 1,0,5,0 0,2,0,5 >"$work/stacked.csv"
same_on_three_ranks ./riemopt-mean "$work/stacked.csv"
head -n 3 "$work/five.csv" | cat - "$work/five.csv" >"$work/eight.csv"
same_on_three_ranks ./riemopt-mean "$work/eight.csv"

# Copies of one file serve. Different files are refused, unless each process is to work alone.
mkdir "$work/0" "$work/1"
# shellcheck disable=SC2016
own_file='cd "$1/${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" && exec "$0" own.csv --out mean.csv'
in_own_folders() {
    launch 2 sh -c "$own_file" "$PWD/riemopt-mean" "$work" >/dev/null 2>"$work/log"
}
printf '1,0,0,1\n1,0,0,1\n' | tee "$work/0/own.csv" >"$work/1/own.csv"
in_own_folders
printf '9,0,0,9\n9,0,0,9\n' >"$work/1/own.csv"
if in_own_folders; then exit 1; fi
grep -q 'same input' "$work/log"
(export RIEMOPT_MPI=off && in_own_folders)
awk -F, 'NR == 1 { exit ($1 - 9) ^ 2 > 1e-20 }' "$work/1/mean.csv"

# Under a launcher that MPI does not know, each process would do all of the work.
if launch 1 env OMPI_COMM_WORLD_SIZE=2 ./riemopt-mean 2>"$work/log"; then
    exit 1
fi
grep -q 'MPI joined 1' "$work/log"

# Each output that joins the shards, with a class that two ranks lack.
printf 'label\na\nb\nb\nb\nb\n' >"$work/labels.csv"
for flag in --class-means --tangent --distances --recentred; do
    output=$flag same_on_three_ranks ./riemopt-mean "$work/five.csv" --labels "$work/labels.csv" --reduce
done
output=--scores same_on_three_ranks ./riemopt-pca "$work/five.csv" --scale --transpose --rank 2

# A fault in the last shard ends every rank, with its message.
echo '1,5,5,1' >>"$work/five.csv"
if launch 3 ./riemopt-mean "$work/five.csv" >/dev/null 2>"$work/log"; then
    exit 1
fi
cat "$work/log"
grep -q 'rank 2.*definite' "$work/log"

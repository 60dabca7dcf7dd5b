# shellcheck shell=sh
# Sourced. `launch RANKS PROGRAM...` runs mpirun on this machine alone, over shared memory, and
# fails if the ranks hang. Open MPI keeps memory to the end, which is no leak of ours.
launch() {
    ASAN_OPTIONS=detect_leaks=0 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
        command "${MPIRUN:-mpirun}" --allow-run-as-root --oversubscribe --bind-to none --timeout 120 \
        --mca plm isolated --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo \
        --mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 1 -n "$@"
}

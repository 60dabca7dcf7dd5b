# shellcheck shell=sh
# Sourced. `launch RANKS PROGRAM...` runs an MPI job on this machine alone, and fails if the ranks
# hang. MPI keeps memory to the end, which is no leak of ours.
launch() {
    case $(command "${MPIRUN:-mpiexec}" --version 2>&1) in
    *OpenRTE* | *"Open MPI) "[1-4].*)
        flags="--mca plm isolated --mca oob_tcp_if_include lo --mca btl self,vader $open_mpi
            --mca btl_vader_single_copy_mechanism none" ;;
    *"Open MPI"*) flags="--mca btl self,sm --mca smsc ^cma $open_mpi" ;;
    *HYDRA*) flags="-launcher fork -hosts localhost" ;;
    *) flags= ;;
    esac
    # shellcheck disable=SC2086
    ASAN_OPTIONS=detect_leaks=0 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MPIEXEC_TIMEOUT=120 \
        command "${MPIRUN:-mpiexec}" $flags -n "$@"
}
open_mpi="--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1
    --mca mpi_yield_when_idle 1"

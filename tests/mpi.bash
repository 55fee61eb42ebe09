# Running programs under Open MPI and MPICH, on this machine alone.

# launch LIBRARY ARGUMENT...: its mpirun, over shared memory and the loopback interface.
launch() {
    local -x ASAN_OPTIONS=detect_leaks=0
    if [ "$1" = openmpi ]; then
        OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
            mpirun.openmpi --host localhost --oversubscribe --mca plm isolated --mca pml ob1 \
            --mca btl self,vader --mca osc sm --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 \
            "${@:2}" </dev/null
    else
        UCX_TLS=self,sm mpirun.mpich -launcher fork -hosts 127.0.0.1 -iface lo "${@:2}" </dev/null
    fi
}

# build_mpi LIBRARY SOURCE NAME [FLAG...]: builds a C file of tests/programs as NAME, once.
build_mpi() {
    local flags
    needs "mpirun.$1" "mpicc.$1"
    [ ! -e "$BATS_FILE_TMPDIR/$3" ] || return 0
    read -ra flags <<<"$("mpicc.$1" -show)"
    build "$2" "${@:4}" "${flags[@]:1}" -o "$BATS_FILE_TMPDIR/$3"
}

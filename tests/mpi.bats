#!/usr/bin/env bats
# --mpi: under Open MPI and MPICH, and around programs that it must leave alone.
load helper
load mpi

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    [ -e "$STAGE_LIBDIR/stepwatch/mpi.so" ] || skip "this build has no MPI module"
    [[ $CFLAGS != *-fsanitize* ]] || skip "a sanitized module cannot be preloaded"
}

COUNTS='def counts: [run.regions[] | {(.path | join("/")): .count}] | add;'

# bystander NAME FLAG...
bystander() {
    $CC -D_GNU_SOURCE -fPIC "$SOURCE_DIR/tests/programs/mpi_bystander.c" -o "$@" -L. -Wl,-rpath,"$PWD" -ldl
}

calls_from_c() {
    build_mpi "$1" mpi_calls.c "calls_$1"
    waited=$(launch "$1" -n 2 stepwatch --mpi -o run.json -- "calls_$1")
    [ "$(<data)" = ab ]
    holds run.0.json "$COUNTS"'counts == {MPI_Init: 1, exchange: 1, "exchange/MPI_Irecv": 3,
        "exchange/MPI_Send": 3, "exchange/MPI_Wait": 3, "exchange/MPI_Sendrecv": 1, MPI_Allreduce: 1,
        "MPI_Allreduce/MPI_Allreduce": 1, MPI_Win_allocate: 1, MPI_Barrier: 1, MPI_Win_lock_all: 1,
        MPI_Rget_accumulate: 1, MPI_Waitany: 1, MPI_Win_unlock_all: 1, MPI_Win_free: 1, MPI_File_open: 1,
        MPI_File_write_at_all: 1, MPI_File_close: 1, MPI_Ssend: 1, MPI_Finalize: 1}'
    holds run.0.json "region(\"MPI_Allreduce/MPI_Allreduce\").total_ns | . <= $waited * 1.01 and . > $waited / 2"
    holds run.1.json 'run | .mpi_ns <= .wall_ns - 100e6 and .notes == null and .mpi_ns ==
        ([.regions[] | select(.path != ["exchange"] and .path != ["MPI_Allreduce"]).total_ns] | add)'
}

calls_from_fortran() {
    needs "mpirun.$1" "mpif90.$1" gfortran
    "mpif90.$1" "$SOURCE_DIR/tests/programs/mpi_calls.f90" -o calls
    launch "$1" -n 2 stepwatch --mpi -o run.json -- ./calls
    holds run.1.json "$COUNTS"'counts == {MPI_Init: 1, MPI_Barrier: 3, MPI_Allreduce: 3, MPI_Finalize: 1}'
}

@test "Open MPI's calls are counted once, under the open region" {
    calls_from_c openmpi
}

@test "MPICH's calls are counted once, under the open region" {
    calls_from_c mpich
}

@test "Open MPI's three Fortran interfaces are counted once" {
    calls_from_fortran openmpi
}

@test "MPICH's three Fortran interfaces are counted once" {
    calls_from_fortran mpich
}

@test "each listed function has the arguments that mpi.h gives it" {
    needs mpicc.mpich
    mpicc.mpich -E -P - <<<'#include <mpi.h>' | tr -d '\n' | grep -oE 'int MPI_\w+ *\([^)]*\)' |
        awk -F'[ (]+' '{ print $2, /\(void\)/ ? 0 : gsub(/,/, "") + 1 }' | sort -u >declared
    sed -nE 's/^PLAIN\((\w+), ([0-9]+)\)/MPI_\1 \2/p; s/^COUNTED\((\w+), ([0-9]+)\)/MPI_\1 \2\nMPI_\1_c \2/p' \
        "$SOURCE_DIR/lib/connect/mpi_functions.def" | sort >listed
    [ "$(wc -l <listed)" -gt 300 ]
    [ -z "$(comm -13 declared listed)" ]
}

@test "the module needs only the C library" {
    needs readelf
    readelf -d "$STAGE_LIBDIR/stepwatch/mpi.so" >dynamic
    run ! grep -P 'NEEDED.*\[(?!lib(c|dl|pthread|rt)\.so|ld)' dynamic
}

@test "a program that probes for MPI finds it only where it is, and the report says so" {
    bystander probe
    [ "$(stepwatch --mpi -o run.json -- ./probe)" = "0 0 0" ]
    holds run.json 'run.mpi_ns == null and (note("no_mpi_calls") | length) == 1'
    bystander libone.so -shared -DLIBRARY=1
    bystander probe -Wl,--no-as-needed -lone
    [ "$(stepwatch --mpi -o run.json -- ./probe)" = "1 1 1" ]
}

@test "plugins that are loaded later each keep their own MPI" {
    bystander probe
    bystander libone.so -shared -DLIBRARY=1
    bystander libtwo.so -shared -DLIBRARY=2
    bystander one.so -shared -DCALLER -lone
    bystander two.so -shared -DCALLER -ltwo
    [ "$(stepwatch --mpi -o run.json -- ./probe ./one.so ./two.so ./one.so)" = $'0 0 0\n2\n4\n2' ]
    holds run.json "$COUNTS"'counts == {MPI_Barrier: 6}'
}

@test "a profiling layer keeps working: built in, linked or preloaded" {
    bystander libone.so -shared -DLIBRARY=1
    bystander libtool.so -shared -DTOOL -lone
    bystander built_in -DCALLER -DTOOL -lone
    bystander linked -DCALLER -ltool -lone
    bystander plain -DCALLER -fno-plt -lone
    [ "$(stepwatch --mpi -o a.json -- ./built_in)" = 202 ]
    [ "$(stepwatch --mpi -o b.json -- ./linked)" = 202 ]
    [ "$(LD_PRELOAD=$PWD/libtool.so stepwatch --mpi -o c.json -- ./plain)" = 202 ]
    for file in a b c; do holds $file.json "$COUNTS"'counts == {MPI_Barrier: 2}'; done
}

@test "a program with AddressSanitizer runs, whatever its options" {
    bystander libone.so -shared -DLIBRARY=1
    bystander sanitized -DCALLER -fsanitize=address -lone && ASAN_OPTIONS=detect_leaks=0 ./sanitized ||
        skip "needs AddressSanitizer"
    [ "$(stepwatch --mpi -o run.json -- env ASAN_OPTIONS=detect_leaks=0 ./sanitized)" = 2 ]
    holds run.json "$COUNTS"'counts == {MPI_Barrier: 2}'
}

@test "bench takes --mpi, and without it nothing is preloaded" {
    bystander libone.so -shared -DLIBRARY=1
    bystander plain -DCALLER -lone
    stepwatch bench --mpi -r 3 --metric region:MPI_Barrier -o run.json ./plain
    holds run.json '[.results[0].runs[].regions[0].count] == [2, 2, 2]'
    run ! stepwatch printenv LD_PRELOAD
}

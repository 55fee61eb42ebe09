#!/usr/bin/env bash
# What --mpi adds to a call, under each MPI that is installed.
# shellcheck source=tests/mpi.bash
. "$SOURCE_DIR/tests/mpi.bash"
for library in openmpi mpich; do
    if ! command -v "mpicc.$library" >/dev/null; then
        echo "  skipped: needs mpicc.$library"
        continue
    fi
    echo "  $library"
    "mpicc.$library" -O2 -D_GNU_SOURCE "$SOURCE_DIR/bench/mpi.c" -o mpi -ldl
    launch "$library" -n 1 stepwatch --mpi -o report.json -- ./mpi
    jq -e '.results[0].runs[0].regions[] | select(.path == ["MPI_Test"]).count == 21 * 150000' report.json >/dev/null
done

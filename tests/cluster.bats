#!/usr/bin/env bats
# Ranks: under Open MPI, under other launchers' variables, and merged from known figures.
load helper
load mpi
load saved

setup_file() {
    build act.c
}

MERGED='def merged($path): .results[0].merged.regions | map(select(.path | join("/") == $path))[0];
    def ranks($kind): [.results[0].merged.notes[]? | select(.kind == $kind).subject];'

needs_mpi() {
    build_mpi openmpi mpi.c mpi
}

@test "under mpirun each rank writes a file, and they merge" {
    needs_mpi
    launch openmpi -n 4 stepwatch -o run.json -- mpi
    [ "$(echo run*)" = "run.0.json run.1.json run.2.json run.3.json" ]
    stepwatch report run.*.json -o all.json -o all.txt
    holds all.json "$MERGED"'merged("work") | .count == 10 and .p50_ns >= 19e6 and .spread.max_ns >= 79e6'
    holds all.json "$MERGED"'merged("work").spread.slowest_rank == (.results[0].runs | max_by(.regions[0].total_ns).rank)'
    holds all.json '.results[0].merged.notes == null'
    contains "$(<all.txt)" "4 ranks"
}

@test "under mpirun text is labelled and never interleaved" {
    needs_mpi
    launch openmpi -n 4 stepwatch --all -- act many 40 2>err.txt
    [ "$(grep '^\[rank' err.txt | sort | tr '\n' ' ')" = "$(printf '[rank %d] act many 40 ' 0 1 2 3)" ]
    awk '/^\[rank/ { if (NR > 1 && n != 40) exit 1; n = 0 } /^  region [0-9]/ && $2 != n++ { exit 1 }' err.txt
}

@test "stepwatch around mpirun sums the ranks of one machine" {
    needs_mpi
    export -f launch
    stepwatch -o run.json -- bash -c "launch openmpi -n 3 mpi"
    holds run.json 'run.rank == null and region("work").count == 6 and region("wait").threads == 3'
}

@test "the rank is taken from each launcher's variables" {
    PMI_RANK=1 PMI_SIZE=2 stepwatch -o a.json -o 'r{rank}.txt' true
    PMIX_RANK=2 stepwatch -o a.json true
    SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4 stepwatch -o a.trace.json true
    SLURM_PROCID=0 SLURM_NTASKS=4 stepwatch -o batch.json true
    PMI_RANK=0 PMI_SIZE=1 stepwatch -o alone.json true
    PMIX_RANK=5 SLURM_STEP_NUM_TASKS=2 stepwatch -o a.json true
    PMI_ID=6 PMI_PORT=node:1 stepwatch -o a.json true
    SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 TORCHELASTIC_RUN_ID=x RANK=7 WORLD_SIZE=8 stepwatch -o a.json true
    RANK=8 WORLD_SIZE=9 stepwatch -o a.json true
    RANK=3 PMI_ID=3 stepwatch -o chance.json true
    ls a.{6,7,8}.json chance.json a.1.json r1.txt a.2.json a.3.trace.json batch.json alone.json
    holds a.1.json 'run | .rank == 1 and .ranks == 2'
    holds a.5.json 'run | .rank == 5 and .ranks == null'
}

@test "a job with fewer ranks keeps an earlier job's further files apart, unless it adds to them" {
    job() {
        for ((rank = 0; rank < $1; rank++)); do
            PMI_RANK=$rank PMI_SIZE=$1 stepwatch "${@:2}" -o r.json true
        done
    }
    job 4
    job 2
    [ "$(echo r.*)" = "r.0.json r.1.json r.2.json.~1~ r.3.json.~1~" ]
    job 1 -a
    [ "$(echo ./*.json)" = "./r.0.json ./r.1.json ./r.json" ]
    job 1
    [ "$(echo ./*.json)" = ./r.json ]
}

@test "the merged report has each region's spread, slowest rank and host" {
    rank 0 3 1000 solve=100 solve/fft=40 io=7
    rank 1 3 1000 solve=400 solve/fft=10
    rank 2 3 1300 solve=100 solve/fft=10
    stepwatch report run.*.json -o all.json -o all.txt
    has_row "$(<all.txt)" "(wall) 1.10 s 100.0 1.00 s 1.30 s 1.18× rank 2 on node2"
    has_row "$(<all.txt)" "solve 200 ms 180 ms 18.2 100 ms 400 ms 2.00× rank 1 on node1 3"
    has_row "$(<all.txt)" "└─ fft 20.0 ms 20.0 ms 1.8 10.0 ms 40.0 ms 2.00× rank 0 on node0"
    has_row "$(<all.txt)" "io 7.00 ms 7.00 ms 0.2 7.00 ms 7.00 ms rank 0 on node0 1 1"
    holds all.json "$MERGED"'merged("solve").spread == {runs: 3, min_ns: 100e6, mean_ns: 200e6,
        max_ns: 400e6, imbalance: 2, slowest_run: 1, slowest_rank: 1}'
}

@test "order, route and format of merging change nothing" {
    rank 0 3 10 a=1 b=2
    rank 1 3 10 c=3 b=2
    rank 2 3 10 d=4 c=3 a=2
    stepwatch report run.{0,1,2}.json -o all.json -o all.txt -o all.md -o all.html -o all.folded -o all.csv
    stepwatch report run.{2,1}.json -o part.json
    for inputs in "run.2.json run.0.json run.1.json" "part.json run.0.json" all.json; do
        for ending in json txt md html folded csv; do
            # shellcheck disable=SC2086
            stepwatch report $inputs -o again.$ending
            cmp all.$ending again.$ending
        done
    done
}

@test "percentiles are those of all calls, or absent" {
    RUN='.regions[0] += {count: 990, min_ns: 100, p50_ns: 100, p99_ns: 100, max_ns: 100, histogram: [[100, 990]]}' \
        rank 0 2 10 a=1 b=1
    RUN='.regions[] += {count: 20, min_ns: 4096, p50_ns: 4096, p99_ns: 4096, max_ns: 8192,
        histogram: [[4096, 19], [8192, 1]]}' rank 1 2 10 a=1 b=1
    stepwatch report run.*.json -o all.json
    holds all.json "$MERGED"'merged("a") | [.min_ns, .p50_ns, .p99_ns, .max_ns] == [100, 100, 4096, 8192]'
    holds all.json "$MERGED"'merged("b") | [.min_ns, .p50_ns, .p99_ns, .histogram] == [4096, null, null, null]'
}

@test "missing, repeated, stray and failed ranks are named" {
    for n in 1 2 6; do RUN='.started_us = 1e15' rank $n 10 5; done
    RUN='.started_us = 1e15 - 3600e6' rank 0 10 5
    RUN='.exit_code = 3' rank 7 10 5
    RUN='.exit_code = null | .signal = 9' rank 8 10 5
    stepwatch report run.*.json run.2.json -o all.json -o all.txt
    holds all.json "$MERGED"'[ranks("missing_ranks", "repeated_ranks", "stray_ranks", "failed_ranks")] ==
        [["3-5, 9"], ["2"], ["0"], ["7", "8"]]'
    contains "$(<all.txt)" "7 reports of 10 ranks"
    contains "$(<all.txt)" "killed by signal 9 (SIGKILL) in rank: 8"
    contains "$(stepwatch report run.1.json)" "report missing in ranks: 0, 2-9"
}

@test "ranks with their own command lines are one job, and other jobs stay apart" {
    for n in 0 1 2; do
        REPORT=".results[0] += {name: \"app $((n / 2))\", command: [\"app\", \"$((n / 2))\"]}" rank $n 3 10 a=$((n + 1))
    done
    stepwatch report run.{2,0,1}.json -o all.json
    holds all.json "$MERGED"'(.results | length) == 1 and merged("a").spread.slowest_rank == 2'
    holds all.json '.results[0] | [.name, .runs[].command] == ["app 0", null, null, ["app", "1"]]'
    rank 0 3 10 && rank 1 2 10
    stepwatch report all.json run.[01].json -o apart.json
    holds apart.json '[.results[].runs | length] == [3, 1, 1]'
}

@test "filters and sorting go by all ranks together" {
    rank 0 2 100 even=40 small=1 odd=1
    rank 1 2 100 even=40 small=2 odd=50
    stepwatch report --min-share 10 --sort imbalance run.*.json -o all.json
    holds all.json '[.results[0] | (.runs[], .merged) | [.regions[].path[0]]] | unique == [["odd", "even"]]'
}

#!/usr/bin/env bats
# Jobs: repeated, aborted, under unknown launchers, and their table.
load helper
load mpi
load saved

setup_file() {
    build act.c
}

# ranks_at START_MS WALL_MS RANK...: prints the reports of these ranks of a job of 2.
ranks_at() {
    local rank
    for rank in "${@:3}"; do
        RUN=".rank = $rank | .ranks = 2 | .started_us = 1e15 + $1e3 + 1 - $rank | ${RUN:-.}" \
            saved $(($2 - rank)) "solve=$(($2 - 10 + rank))"
    done
}

all_exist() {
    ls "$@" >/dev/null 2>&1
}

repeats() {
    needs "mpirun.$1"
    for _ in 1 2 3; do launch "$@" -n 2 stepwatch -a -o run.json true; done
    stepwatch report run.{1,0}.json -o all.json -o all.txt
    contains "$(<all.txt)" "3 jobs of 2 ranks"
    holds all.json '.results[0] | [.runs[].rank] == [0, 1, 0, 1, 0, 1] and .merged.notes == null'
}

aborts() {
    build_mpi "$1" mpi.c "mpi_$1"
    mkdir tmp
    STEPWATCH_TMPDIR=$PWD/tmp run ! launch "$1" -n 3 stepwatch -o run.json -- "mpi_$1" 1
    eventually all_exist run.{0,1,2}.json
    contains "$(stepwatch report run.*.json)" "note: stopped inside 'wait' in ranks: 0-2"
    eventually rmdir tmp
}

@test "repeated jobs are told apart under Open MPI" {
    repeats openmpi
    holds all.json '[.results[0].runs[].job] | .[0] == .[1] and (unique | length) == 3'
}

@test "repeated jobs are told apart under MPICH" {
    repeats mpich
}

@test "repeated jobs are told apart under MPICH with -pmi-port" {
    repeats mpich -pmi-port
}

@test "jobs are samples, however their files were joined" {
    for n in 0 1 2 3 4 5; do
        ranks_at "${n}000" "10$n" 0 >>old.0.json
        ranks_at "${n}000" "10$n" 1 >>old.1.json
        ranks_at "${n}000" "20$n" 0 1 >"new$n.json"
    done
    cat old.{1,0}.json >old.json
    stepwatch report new{3,0,5,1,4,2}.json -o new.json
    run -1 stepwatch compare --fail-if-slower 50 old.json new.json -o c.json -o c.txt
    holds c.json '.comparisons[0] | .method == "unpaired" and .low > 1.8 and .high < 2.1 and
        .baseline_value == 102.5e6 and .candidate_value == 202.5e6'
    holds c.json '.comparisons[] | select(.metric == "region:solve").baseline_value == 93.5e6'
    contains "$(<c.txt)" "6 jobs"
    [ "$(stepwatch report c.json)" = "$(<c.txt)" ]
    contains "$(stepwatch report old.json)" "The median of 6 jobs took 103 ms, the quickest 100 ms"
    holds new.json '.results[0].merged.regions[0].spread.imbalance == null'
}

@test "a job that lacks a rank takes none of the next one's, and is no sample" {
    { ranks_at 0 100 0 && ranks_at 1000 300 0 1 && RUN='.exit_code = 1' ranks_at 2000 50 0 1; } >a.json
    stepwatch compare a.json a.json -o c.json -o c.txt
    holds c.json '[.results[0].runs[].wall_ns / 1e6] == [100, 300, 299, 50, 49]'
    holds c.json '.comparisons[0].baseline_value == 300e6'
    contains "$(<c.txt)" "missing or failed ranks in 2 of 3 jobs"
}

@test "jobs that overlap are told apart by their numbers" {
    { RUN='.job = 9' ranks_at 0 100 0 && RUN='.job = 8' ranks_at 1 200 1 &&
        RUN='.job = 8' ranks_at 2 200 0 && RUN='.job = 9' ranks_at 3 100 1; } | stepwatch report - -o a.json
    holds a.json '[.results[0].runs[] | [.job, .rank]] == [[9, 0], [9, 1], [8, 0], [8, 1]]'
}

@test "ranks of an unknown launcher keep their reports, and a later run replaces the file" {
    stepwatch -o run.json true
    for n in 1 2 3 4; do
        stepwatch -o run.json sh -c "touch $n; until test -e go; do sleep 0.01; done" 2>>err 3>&- &
    done
    eventually all_exist 1 2 3 4
    touch go
    wait
    [ "$(jq -r '.results[0].command[2][6:7]' run.json* | sort | tr -d '\n')" = 1234 ]
    contains "$(<err)" "run.json was written during this run, so this report is in run.json.~3~"
    stepwatch -o run.json true
    holds run.json '.results[0].command == ["true"]'
    [ ! -e run.json.~4~ ]
}

@test "an aborted job leaves every rank's report under Open MPI" {
    aborts openmpi
}

@test "an aborted job leaves every rank's report under MPICH" {
    aborts mpich
}

@test "a rank whose process group is killed with no warning leaves its report" {
    needs setsid
    PMI_RANK=1 PMI_SIZE=2 run -137 setsid stepwatch -a -o run.json -o run.txt -- \
        act call setup begin solve begin halo system 'kill -9 0'
    holds run.1.json 'run.rank == 1 and region("setup").count == 1 and
        [note("open_at_end")[].subject] == ["solve/halo"]'
    contains "$(<run.1.txt)" "open when the rank stopped: solve/halo"
}

@test "the table of ranks fits 120 columns, unless all is asked for" {
    for n in 0 1; do
        REPORT='.host = "node-0123.rack-45.cluster.example.org"' RUN='.regions[].count = 123456789' \
            rank $n 2 1000 solve=$((400 + n)) solve/exchange_the_halos_of_every_field_with_all_neighbours=20 "only$n=5"
    done
    stepwatch report run.*.json -o all.txt
    [ "$(jq -Rs 'split("\n") | map(length) | max' all.txt)" -le 120 ]
    contains "$(<all.txt)" "rank 1 on node-0"
    contains "$(<all.txt)" "--all shows them"
    has_row "$(stepwatch report --all run.*.json)" "region total self % wall min max imbalance slowest ranks calls mean"
}

@test "timelines beside the reports are passed over" {
    for n in 0 1; do PMI_RANK=$n PMI_SIZE=2 stepwatch -o run.json -o run.trace.json act call a; done
    run -0 --separate-stderr stepwatch report run.*.json
    contains "$output" "2 ranks"
    # shellcheck disable=SC2154
    contains "$stderr" "passed over run.0.trace.json and 1 more"
    refused "is a timeline" report run.*.trace.json
}

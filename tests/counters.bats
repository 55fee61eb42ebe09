#!/usr/bin/env bats
# Hardware counters. Software events stand in for them: page faults for instructions.
# shellcheck disable=SC2016
load helper

setup_file() {
    build contender.c
    ! is_linux_build || CFLAGS=-O1 LDFLAGS='' build software_events.c -shared -fPIC -Wl,--as-needed -ldl
}

counting() {
    LD_PRELOAD=$BATS_FILE_TMPDIR/software_events \
        ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 stepwatch "$@"
}

needs_events() {
    is_linux_build || skip "needs Linux"
    [[ $(counting --counters true 2>&1) != *@(not permitted|no perf_event_open)* ]] ||
        skip "needs perf_event_open"
}

@test "a run has counts only on request" {
    needs_events
    counting -o plain.json true
    holds plain.json 'run.instructions == null'
    run -0 counting --counters -o r.json -o r.csv -o r.md -o - true
    [[ $output =~ $'\n  instructions '[0-9,]+'   cycles '[0-9,]+'   cache-references ' ]]
    holds r.json 'run | .instructions > 0 and .instructions <= .minor_faults + .major_faults
        and .cycles > 1000 and .branch_misses > 0 and .counters_estimated == null and .notes == null'
    grep -q ,instructions,cycles r.csv
    grep -q branch-misses r.md
    [[ $(counting --counters -f '%{cache_misses}' true 2>&1) =~ ^[0-9]+$ ]]
}

@test "counts are of the whole tree: through a shell, and of orphans" {
    needs_events
    counting --counters -o one.json contender 0 16
    counting --counters -o r.json sh -c \
        'contender 0 16 | contender 0 16; ( (contender 0 16; echo) & ) | cat'
    one=$(jq '.results[0].runs[0].instructions' one.json)
    holds r.json "run | .instructions >= 2.9 * $one and .instructions <= .minor_faults + .major_faults"
}

@test "a counter that took turns is scaled and marked, or else dropped" {
    needs_events
    counting --counters -o whole.json contender 0 16
    whole=$(jq '.results[0].runs[0].instructions' whole.json)
    COUNTER_SHARE=50 run -0 counting --counters -o r.json -o - contender 0 16
    contains "$output" "instructions ~"
    holds r.json "run | .counters_estimated and (.instructions / $whole - 1 | fabs) < 0.2"
    run -0 stepwatch compare --metric instructions whole.json r.json
    contains "$output" "~"
    COUNTER_SHARE=10 counting --counters -o r.json true
    holds r.json 'run.instructions == null and (note("not_counted") | length) == 5'
}

@test "a missing counter is explained" {
    needs_events
    COUNTER_ERROR=2 run -0 counting --counters -o r.json -o - true
    contains "$output" "not counted: cache-misses (the processor offers no such counter"
    holds r.json 'run | .cache_misses == null and .instructions > 0'
    COUNTER_ERROR=13 run -125 counting bench --metric cache-misses 'touch ran'
    contains "$output" "cannot count cache-misses: not permitted; it takes kernel.perf_event_paranoid"
    [ ! -e ran ]
}

@test "this machine's own counters are read, or refused with the reason before anything runs" {
    run stepwatch --counters -o r.json touch ran
    if [ "$status" -eq 0 ]; then
        holds r.json 'run.instructions > 10000 or note("not_counted") != []'
    else
        [ "$status" -eq 125 ]
        [[ $output == "stepwatch: cannot count instructions: "?* ]]
        [ ! -e ran ]
    fi
}

@test "bench judges a counter, and counts each run without its hooks" {
    needs_events
    run -0 counting bench -r 6 --metric instructions -p 'contender 0 32' -o r.json \
        true 'contender 0 16 | cat'
    contains "$output" "more instructions than"
    holds r.json '.comparisons[0] | .metric == "instructions" and .verdict == "slower"'
    holds r.json 'all(.results[].runs[]; .cycles == null
        and .instructions > 0 and .instructions <= .minor_faults + .major_faults)'
    run -0 counting bench -r 2 --counters true
    contains "$output" "branch-misses "
}

@test "a counter is a gate's metric" {
    needs_events
    run -1 counting bench -r 6 --metric instructions --fail-if-slower 5 true 'contender 0 16'
    counting bench -r 6 --counters -n job -o old.json true
    counting bench -r 6 --counters -n job -o new.json 'contender 0 16'
    run -1 stepwatch compare --metric instructions --fail-if-slower 5 old.json new.json
    run -0 stepwatch compare --metric instructions --fail-if-slower 5 new.json old.json
}

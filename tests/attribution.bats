#!/usr/bin/env bats
# Time goes to the region, and the process, that spent it.
load helper

setup_file() {
    build in_flight.c -O2
    build raw_fork.c -O2
}

# Medians, since on a busy machine any call may be preempted.
@test "a region keeps its cache misses, and the next gets none of them" {
    for mode in regions steps late; do
        stepwatch -o r.json in_flight $mode
        holds r.json 'region("lookup").p50_ns > 4 * region("add").p50_ns'
    done
}

@test "a region gets none of its parent's cache misses" {
    stepwatch -o r.json in_flight parent
    holds r.json 'region("lookup").p50_ns > 4 * region("lookup/add").p50_ns'
}

@test "a timer keeps its cache misses" {
    [ "$(in_flight timers)" -ge 75 ]
}

@test "a row is marked where the clock is much of its time" {
    build act.c -O2
    stepwatch -o r.json act many 2000 begin long sleep 5 end long
    holds r.json 'region("long").too_short == null'
    [[ $CFLAGS == *-fsanitize* ]] || holds r.json 'any(run.regions[]; .too_short)'
}

# within_a_fifth MODE: both under the command, and where the program must look for itself.
within_a_fifth() {
    local truth
    truth=$(stepwatch -o r.json in_flight "$1")
    holds r.json "region(\"sampled\").total_ns / $truth | . > 0.8 and . < 1.2"
    truth=$(STEPWATCH_OUTPUT=own.json in_flight "$1")
    holds own.json "region(\"sampled\").total_ns / $truth | . > 0.8 and . < 1.2"
}

@test "a sampled total has a late slow phase" {
    within_a_fifth slow-phase
}

@test "a sampled total has rare slow calls" {
    within_a_fifth rare-calls
}

@test "a sampled total has a slow call also among very many sampled regions" {
    within_a_fifth crowded-out
}

@test "a sampled total of lookups that overlap is no more than their loop" {
    truth=$(stepwatch -o r.json in_flight overlap)
    holds r.json "region(\"sampled\").total_ns / $truth | . > 0.3 and . < 1.2"
}

@test "a child that ran no fork handlers keeps its own figures, whatever it calls first" {
    [[ $CFLAGS != *-fsanitize=thread* ]] || skip "the sanitizer needs the fork handlers"
    for call in begin end scope_end work step thread exit; do
        stepwatch -o r.json raw_fork $call
        holds r.json 'region("outer/sampled/plain").count == 20000 and run.notes == null
            and ([region("outer", "outer/sampled") | .count == 1 and .unfinished == 0 and .work == null]
                | all)'
        [ $call = exit ] || holds r.json 'region("plain").count == 10000'
    done
}

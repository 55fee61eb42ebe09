#!/usr/bin/env bats
# The timeline: what the recorder keeps, and how it is laid out.
load helper
load formats

setup_file() {
    build act.c
}

# timeline FILE CONDITION: `calls` are its regions' slices, with `from` and `to` in nanoseconds and
# the `track` they are on. Every timeline must be one that a viewer can stack.
timeline() {
    holds "$1" '(.traceEvents | map(select(.name == "thread_name" and .ph == "M")
            | {key: "\(.pid) \(.tid)", value: .args.name}) | from_entries) as $tracks
        | (.traceEvents | map(select(.ph == "X") | .from = (.ts * 1000 | round)
            | .to = .from + (.dur * 1000 | round) | .track = $tracks["\(.pid) \(.tid)"])) as $slices
        | def calls: $slices | map(select(.cat != "run"));
        def call($name): calls | map(select(.name == $name))[0];
        def runs: $slices | map(select(.cat == "run"));
        def marks: [.traceEvents[] | select(.ph == "i").name];
        def processes: [.traceEvents[] | select(.name == "process_name" and .ph == "M").args.name];
        def stacks: reduce .[] as $next ([]; map(select(. > $next.from))
            | if all(. >= $next.to) then . + [$next.to] else error("overlap at \($next)") end);
        all($slices[]; .track) and all($slices | group_by([.pid, .tid])[]; stacks) and ('"$2"')'
}

@test "calls are slices inside their parents and inside the run" {
    stepwatch -o t.trace.json -o r.json act begin a sleep 5 call b call b end a step c step d step NULL
    timeline t.trace.json '[calls[].name] == ["a", "b", "b", "c", "d"]
        and call("b").from >= call("a").from + 4990000 and call("b").to <= call("a").to
        and call("c").to == call("d").from and call("d").to <= runs[0].to
        and all(calls[]; .track == "main thread")'
    timeline t.trace.json "$(jq '.results[0].runs[0].regions[0].total_ns' r.json)"' as $total
        | (call("a") | .to - .from - $total | fabs) <= 1'
}

@test "calls are kept only when a timeline is asked for" {
    stepwatch -o r.json -o r.html act call a
    holds r.json 'run.events == null'
}

@test "each thread and process has its own track, on one axis" {
    stepwatch -o t.trace.json act begin outer threads t fork call forked 'done' \
        system 'act call started' end outer
    timeline t.trace.json '(calls | map(select(.name == "t")) | group_by(.tid) | map(length))
            == [range(8) | 1000]
        and ([call("outer", "forked", "started").pid] | unique | length) == 3
        and call("outer").from <= call("forked").from and call("forked").to <= call("started").from
        and call("started").to <= call("outer").to and (processes | length) == 3'
}

@test "a killed program keeps its calls, and the open ones are marked" {
    run stepwatch -o t.trace.json act call a begin b call c begin d raise 9
    [ "$status" -eq 137 ]
    timeline t.trace.json '(calls | map([.name, .args.unfinished]))
            == [["a", null], ["b", true], ["c", null], ["d", true]]
        and all(calls[]; .track == "main thread") and marks == ["killed by signal 9 (SIGKILL)"]'
}

@test "past the limit, the cut is reported and the totals stay exact" {
    stepwatch --trace-limit 100 -o t.trace.json -o r.json act threads t system 'act threads t'
    holds r.json 'region("t").count == 16000 and note("events_cut")[0].count == 15900'
    timeline t.trace.json '(calls | length) == 100 and (marks[0] | test("limit.*15,900"))'
}

@test "a limit that is not reached cuts nothing" {
    stepwatch --trace-limit 8000 -o t.trace.json act threads t
    timeline t.trace.json '(calls | length) == 8000 and marks == []'
}

@test "the calls that were open at a crash are kept past the limit" {
    run stepwatch --trace-limit 10 -o t.trace.json act many 50 begin hung raise 9
    timeline t.trace.json 'call("hung").args.unfinished'
}

@test "a script's steps hold its programs' calls, and parallel regions get lanes" {
    cat >script.sh <<'EOF'
stepwatch step build
mkfifo one two
stepwatch region left -- sh -c 'echo >one; cat two' &
stepwatch region right -- sh -c 'cat one; echo >two'
wait
stepwatch step test
act call inner
EOF
    stepwatch -o t.trace.json sh script.sh
    timeline t.trace.json '([calls[].name] | sort) == ["build", "inner", "left", "right", "test"]
        and call("build").track == "steps" and call("left").tid != call("right").tid
        and call("test").from <= call("inner").from and call("inner").to <= call("test").to'
}

@test "GPU spans have a track for each stream, and overlapping ones a lane" {
    saved '[{name: "gpu", runs: [{wall_ns: 9000, pid: 7, memory: [[1000, 4096]],
        regions: [region("kernel"; 100; 100) | .count = 4],
        events: [[0, 7, 7, 10, 100, 0], [0, 7, 1, 1000, 2000, 1], [0, 7, 1, 1500, 1000, 1],
                 [0, 7, 2, 1200, 1, 1]]}]}]' >r.json
    stepwatch report r.json -o t.trace.json
    timeline t.trace.json '(calls | map([.track, .cat, .from, .to])) == [
        ["main thread", "region", 10, 110], ["GPU stream 1", "gpu", 1000, 3000],
        ["GPU stream 1, lane 2", "gpu", 1500, 2500], ["GPU stream 2", "gpu", 1200, 1201]]
        and (.traceEvents | map(select(.ph == "C") | [.ts, .args.bytes])) == [[1, 4096]]'
}

@test "a saved report gives the same timeline again" {
    stepwatch -o t.trace.json -o r.json act begin a threads t end a
    stepwatch report r.json -o again.trace.json
    cmp t.trace.json again.trace.json
}

@test "a saved report without calls is refused, and an old timeline stays" {
    stepwatch -o r.json act call a
    echo kept >t.trace.json
    for command in 'report r.json' 'compare r.json r.json'; do
        # shellcheck disable=SC2086
        run -125 stepwatch $command -o t.trace.json
        contains "$output" "-o FILE.trace.json"
    done
    [ "$(<t.trace.json)" = kept ]
}

@test "ranks share an axis, and keep apart where their process ids are the same" {
    saved '[{name: "app", runs: [range(2) | {wall_ns: 9000, pid: 7, rank: ., ranks: 2, host: "n\(.)",
        started_us: (1700000000000000 + 5 * .), regions: [region("a"; 100; 100)],
        events: [[0, 7, 7, 10, 100, 0]]}]}]' >r.json
    stepwatch report r.json -o t.trace.json
    timeline t.trace.json 'processes == ["rank 0: app on n0", "rank 1: app on n1"]
        and [calls[].from] == [10, 5010] and calls[0].pid != calls[1].pid'
}

@test "a benchmark's runs follow one another" {
    stepwatch bench --runs 3 -o t.trace.json 'act call a' 'act call b'
    timeline t.trace.json '([calls[].name] | add) == "aaabbb" and (runs | length) == 6
        and (runs | sort_by(.from) | [.[:-1], .[1:]] | transpose | all(.[0].from < .[1].from))'
}

@test "names stay text in a timeline" {
    hostile -o t.trace.json
    timeline t.trace.json "[calls[].name] == $SHOWN"
    is_printable t.trace.json
}

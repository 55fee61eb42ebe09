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

@test "names stay text in a timeline" {
    hostile -o t.trace.json
    timeline t.trace.json "[calls[].name] == $SHOWN"
    is_printable t.trace.json
}

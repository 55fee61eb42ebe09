#!/usr/bin/env bats
# Steps from scripts, from lines of output, and from a stepwatch inside another.
# shellcheck disable=SC2016,SC2154
load helper
load launch

@test "outside a run the calls do nothing and succeed, and region runs its command" {
    run -0 sh -ec 'stepwatch begin a; stepwatch step b; stepwatch step; stepwatch end; stepwatch end c'
    [ -z "$output" ]
    run -3 stepwatch region a -- sh -c 'echo hello; exit 3'
    [ "$output" = hello ]
    run -127 stepwatch region a -- ./missing
    STEPWATCH_LEDGER=$PWD/gone run -0 stepwatch step a
    [ -z "$output" ]
}

@test "a wrong call says what is wrong" {
    for call in begin 'step two words' region 'region a' 'region a --' 'region -- true'; do
        # shellcheck disable=SC2086
        run -125 stepwatch $call
        contains "$output" "${call%% *} "
    done
    run -125 stepwatch step "$(printf '%020000d' 0)"
    contains "$output" 16384
}

@test "steps add up to the run, and the last ends with the script" {
    for shell in sh bash; do
        run -4 stepwatch -o r.json "$shell" -c 'stepwatch step a; sleep 0.05; (stepwatch step b)
            x=$(stepwatch begin c); sleep 0.02; stepwatch end c | cat; stepwatch step a; exit 4'
        holds r.json 'paths == ["a", "b", "b/c"] and all(run.regions[]; .unfinished == 0)'
        holds r.json 'region("a") | .count == 2 and .total_ns >= 5e7'
        holds r.json 'region("b/c").total_ns >= 2e7 and run.notes == null'
        holds r.json 'region("a").total_ns + region("b").total_ns + run.outside_ns == run.wall_ns'
    done
}

@test "the calls have the meaning of the C calls" {
    for calls in 'begin a begin a end a end a' 'begin a begin b step c end a' 'end a end NULL step x' \
        'step a step NULL step NULL begin b step c step d end NULL end b' 'begin a begin a step b' \
        'step a end a step b begin c end c' 'step a step a' 'step a begin b raise 9'; do
        # shellcheck disable=SC2086
        run stepwatch -o c.json act $calls
        run stepwatch -o r.json sh -c "$(sed -E 's/(begin|end|step) ([^ ]+)/stepwatch &;/g
            s/NULL//g; s/raise 9/kill -9 $$/' <<<"$calls")"
        for report in c r; do
            jq '.results[0].runs[0] | [(.regions[] | {path, count, unfinished, recursive, left_open}),
                (.notes // [] | sort)]' "$report.json" >"$report.shape"
        done
        echo "$calls"
        diff c.shape r.shape
    done
}

@test "names of any bytes are kept" {
    stepwatch -o r.json sh -c 'for name; do stepwatch step "$name"; done; stepwatch step -- --help' \
        - 'two words' $'a\nb' -x '' 日本 "$(printf '%016384d' 0)"
    holds r.json 'paths | .[5] |= length | . == ["two words", "a\nb", "-x", "", "日本", 16384, "--help"]'
}

@test "steps work from Make recipes" {
    needs make
    printf 'all: a\n\tstepwatch step link\na:\n\tstepwatch step compile\n\tact call parse; true\n' >Makefile
    MAKEFLAGS='' stepwatch -o r.json make
    holds r.json 'paths == ["compile", "compile/parse", "link"]'
}

@test "and from Python's subprocess" {
    needs python3
    stepwatch -o r.json python3 -c 'import subprocess
subprocess.run(["stepwatch", "step", "a"], check=True)
subprocess.run("stepwatch step b", shell=True, check=True)
subprocess.run(["act", "call", "c"], check=True)'
    holds r.json 'paths == ["a", "b", "b/c"]'
}

@test "a program's regions nest under the step in which it began" {
    stepwatch -o r.json sh -c 'for i in $(seq 30); do
        stepwatch step a; act call x; stepwatch step b; act call y; done
        stepwatch region r -- act call z; stepwatch step; act call top'
    holds r.json '[run.regions[] | [(.path | join("/")), .count]] ==
        [["a", 30], ["a/x", 30], ["b", 30], ["b/y", 30], ["b/r", 1], ["b/r/z", 1], ["top", 1]]'
}

@test "parallel regions keep their own times and their own steps" {
    stepwatch -o r.json -o r.txt sh -c '
        stepwatch region long -- sh -c "stepwatch step in; subject burn 0 began go; sleep 0.1" &
        stepwatch region short -- sh -c "stepwatch step in; subject burn 0 x began; stepwatch end short"
        touch go; wait'
    holds r.json '(paths | sort) == ["long", "long/in", "short", "short/in"]'
    holds r.json 'region("long/in").total_ns >= 1e8'
    holds r.json 'run.outside_ns > 0 and run.outside_ns <= run.wall_ns - region("long").total_ns'
    holds r.json 'all(run.regions[]; .count == 1 and .unfinished == 0)'
    grep -q summed r.txt
}

@test "many at once are each counted" {
    seq 200 | stepwatch -o r.json xargs -P 8 -I{} stepwatch region job -- act call work
    holds r.json 'paths == ["job", "job/work"] and all(run.regions[]; .count == 200)'
    holds r.json 'region("job").total_ns > region("job/work").total_ns and run.notes == null'
}

@test "a region passes on its command's end, and is unfinished if either is killed" {
    stepwatch -o r.json sh -c 'stepwatch region failed -- sh -c "exit 3"; echo $?
        stepwatch region missing -- ./missing; echo $?
        stepwatch region killed -- sh -c "kill -9 \$\$"; echo $?
        stepwatch region lost -- sh -c "kill -9 \$PPID"; echo $?' >out
    [ "$(xargs <out)" = '3 127 137 137' ]
    holds r.json '[run.regions[].unfinished] == [0, 0, 1, 1] and region("lost").lower_bound'
}

@test "calls past the depth limit are dropped, and the report says so" {
    stepwatch -o r.json sh -c 'for i in $(seq 257); do stepwatch begin a; stepwatch begin b; done
        stepwatch end; stepwatch end; stepwatch end'
    holds r.json '(paths | length) == 512 and note("too_deep")[0].count == 2'
    holds r.json '[run.regions[].unfinished] | add == 511'
}

@test "past that limit an end by name finds its own call, as in C" {
    calls="$(printf 'begin a begin b %.0s' $(seq 256)) begin c step d step e end b end a"
    # shellcheck disable=SC2086
    stepwatch -o c.json act $calls
    stepwatch -o r.json sh -c "$(sed -E 's/(begin|end|step) [^ ]+/stepwatch &;/g' <<<"$calls")"
    for report in c.json r.json; do
        holds $report '([run.regions[].unfinished] | add) == 510 and note("too_deep")[0].count == 3'
    done
}

@test "rubbish in the journal costs no other call" {
    stepwatch -o r.json sh -c 'stepwatch step a; seq 100 >>"$STEPWATCH_LEDGER/journal"; stepwatch step b'
    holds r.json 'paths == ["a", "b"] and (note("damaged") | length) == 1'
}

@test "a stepwatch inside a stepwatch gives both the right report" {
    echo 'stepwatch step inner; act call work; subject burn 100' >script
    mkdir tmp
    STEPWATCH_TMPDIR=tmp stepwatch -o outer.json sh -c 'stepwatch step first; act call early
        stepwatch -o middle.json stepwatch -o inner.json sh script; stepwatch step last'
    holds inner.json 'paths == ["inner", "inner/work"] and run.outside_ns > 0'
    holds middle.json 'paths == ["inner", "inner/work"]'
    holds outer.json 'paths == ["first", "first/early", "first/inner", "first/inner/work", "last"]'
    holds outer.json 'all(run.regions[]; .count == 1 and .unfinished == 0) and run.notes == null'
    holds outer.json 'run.user_ns + run.system_ns >= 1e8 and run.outside_ns > 0'
    [ -z "$(ls -A tmp)" ]
}

@test "two of them side by side see only their own" {
    stepwatch -o r.json sh -c 'for name in a b; do stepwatch -o $name.json sh -c "stepwatch step $name
        touch $name; subject burn 0 x a; subject burn 0 x b; act call work" & done; wait'
    holds a.json 'paths == ["a", "a/work"]'
    holds b.json 'paths == ["b", "b/work"]'
    holds r.json '(paths | sort) == ["a", "a/work", "b", "b/work"] and run.outside_ns > 0'
}

@test "steps are on the timeline, up to its limit" {
    script='stepwatch step a; stepwatch region r -- true; echo "== line"'
    stepwatch --step-on '== (.*)' -o r.trace.json sh -c "$script"
    jq -e '[.traceEvents[] | select(.ph == "X") | .name] | contains(["a", "r", "line"])' r.trace.json
    stepwatch --trace-limit 1 -o r.trace.json -o r.json sh -c "$script"
    holds r.json 'note("events_cut")[0].count == 1'
}

@test "--step-on names steps by the first group or the line, in both streams" {
    stepwatch --step-on '^== ([a-z]+)|^done' -o r.json sh -c 'echo "== one x"; echo == ONE
        printf "== t"; sleep 0.05; printf "wo\r\n\033[1;32m==\033[m three\n"; printf "done now"' >out
    holds r.json 'paths == ["one", "two", "three", "done now"]'
    holds r.json 'all(run.regions[]; .unfinished == 0) and run.outside_ns >= 0'
    stepwatch --step-on '^é+ (.)' -o r.json sh -c 'echo out; echo éé 日本 >&2' >out 2>err
    holds r.json 'paths == ["日"]'
    [ "$(cat out)" = out ]
}

@test "it matches the lines that grep -E does" {
    printf '%s\n' abc ac abbc 'a.c' 'a|b' 'x]y' 'ab)' '(b' 'foo bar' foobar 'a{2}' aab b 'a\b' \
        'cd' abab 'a+' '[x]' 12 >lines
    for pattern in 'ab?c' 'ab*c' 'ab+c' 'ab{0,2}c' 'ab{2}c' 'a\.c' 'a\|b' '[]x]]y' '[^]a]y' 'a|cd' \
        '[[:digit:]]2' 'x|' '\(b' '\<bar' 'foo\sbar' 'a\\b' 'a\+' 'a+?b' '^b$' '\[x]' 'a{,1}b' \
        '(ab)?c' '(a|x)(b|])' '(ab)+$' '(foo)* ?bar' '(ab)\1' '(|z)cd' '((a)|(c))d' \
        'b)|cd' 'x|^b' '(^| )bar' '\bb'; do
        stepwatch --step-on "$pattern" -o r.json cat lines >/dev/null
        echo "$pattern"
        holds r.json "[run.regions[].count] | (add // 0) == $(grep -cE "$pattern" lines 2>/dev/null)"
    done
}

@test "the output passes through byte for byte, and in order" {
    { head -c 3000000 /dev/urandom && echo && seq 200000 && printf '%0100000d' 0; } >data
    stepwatch --step-on '^1.*0000$' -o r.json cat data | cmp - data
    holds r.json '(paths | length) == 11'
    stepwatch --step-on x -o r.json sh -c 'for i in $(seq 1 2 400); do
        echo $i; echo $((i + 1)) >&2; done' 2>&1 | cmp - <(seq 400)
    holds r.json '(note("no_match") | length) == 1'
}

@test "and without delay, even half a line, and even after the command has ended" {
    start stepwatch --step-on x sh -c 'printf half; subject burn 0 x end
        (subject burn 0 x go; echo later) &'
    eventually grep -q half out
    touch end
    finish
    touch go
    eventually grep -q halflater out
}

@test "a command that writes to a terminal still does" {
    echo 'test -t 1 && test -t 2 && echo "== $(stty size <&2)"; read -r _' >ask
    terminal type $'stepwatch --step-on "== (.*)" sh ask\n' see $'== 30 100\r\n' type $'\n' \
        see '  30 100  '
}

@test "a reader that leaves ends the command, and one that stalls does not hold up a time-out" {
    subject lead stepwatch --step-on x -o r.json yes | head -n 1
    holds r.json 'run.signal == 13'
    stepwatch --step-on x --timeout 0.2 -o stalled.json yes | subject burn 0 x stalled.json
    holds stalled.json 'run.timed_out'
}

@test "output that cannot be written is a failure, and so is a bad expression" {
    run -125 stepwatch --step-on '(' touch ran
    contains "$output" --step-on
    run -125 stepwatch --step-on 'test \d+' touch ran
    contains "$output" '[0-9]'
    [ ! -e ran ]
    [ -w /dev/full ] || return 0
    run -125 sh -c 'stepwatch --step-on x echo x >/dev/full'
    contains "$output" 'No space'
}

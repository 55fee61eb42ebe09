#!/usr/bin/env bats
# GNU time's options and formats, beside the real one.
# shellcheck disable=SC2016
load helper
load launch

# Sets $gnu, and makes ./time, a stepwatch under that name.
both() {
    gnu=$(type -P time) || skip "needs GNU time"
    "$gnu" --version 2>&1 | grep -q GNU || skip "needs GNU time"
    ln -s "$(type -P stepwatch)" time
}

# alike FILTER PROGRAM ARG...: gives the same status as GNU time, and after sed the same output.
alike() {
    local filter=$1 program=$2 theirs=0 ours=0
    shift 2
    "$gnu" "$@" >theirs.out 2>theirs.err || theirs=$?
    "$program" "$@" >ours.out 2>ours.err || ours=$?
    echo "$*: $ours, GNU time $theirs"
    [ "$ours" -eq "$theirs" ]
    cmp theirs.out ours.out
    diff <(sed -E "$filter" theirs.err) <(sed -E "$filter" ours.err)
}

# Keeps the number of decimals.
shape='s/[0-9]/9/g; s/(^|[^.:9])9+/\1N/g; s/\?%/N%/; s/^.*: cannot run/cannot run/'

@test "every letter has the shape of GNU time's" {
    both
    for letter in {a..z} {A..S} {U..Z} % 0 ' '; do
        alike "$shape" stepwatch -f "<%$letter>" echo some words
    done
}

@test "%T tells how the command ended" {
    ended() { stepwatch -q -f '%Tt|%Tx|%Tn|%Ts|%To' sh -c "$1" 2>&1 || true; }
    [ "$(ended 'exit 0')" = 'normal|0|||ok' ]
    [ "$(ended 'exit 137')" = 'normal|137|||' ]
    [ "$(ended 'kill -9 $$')" = 'signalled||9|KILL|' ]
    [[ $(ended 'kill -VTALRM $$') == signalled*'|VTALRM|' ]]
}

@test "%T is exactly that of GNU time 1.10" {
    both
    [[ $("$gnu" --help) == *%Tt* ]] || skip "needs GNU time 1.10"
    ulimit -c 0
    for script in 'exit '{0,3} 'kill -'{1,6,11,16,27,29,30,34,35,49,50,64}' $$'; do
        alike '' stepwatch -f '%Tt|%Tx|%Tn|%Ts|%To|%Tz|%T' sh -c "$script"
    done
}

@test "fixed letters and escapes are GNU time's exactly" {
    both
    for format in '%C|%x|%Z|%%|%W%X%D%K%p%t%k%r%s' 'a\tb\nc\\d\qe' '' 'a%' '%{' 'é'; do
        alike '' stepwatch -f "$format" sh -c 'exit 3' 'two words' $'\xff'
    done
}

@test "-p, -v, -q and the long forms, after a success, a failure and a signal" {
    both
    for command in true 'exit 3' 'kill -9 $$'; do
        for options in -p -v '-q -f %e' --portability --verbose '--quiet --format=%M' '-p -f %e' \
            '-f %e -p' '-v -f %e' '-p -v' -qv --port; do
            # shellcheck disable=SC2086
            alike "$shape" stepwatch $options sh -c "$command"
        done
    done
}

@test "under the name time it has GNU time's default format, TIME, and no subcommands" {
    both
    touch unrunnable
    for command in true false ./missing ./unrunnable bench; do
        alike "$shape" ./time "$command"
    done
    TIME='took %e' alike "$shape" ./time true
    TIME='took %e' alike "$shape" ./time -p true
    TIME='took %e' run stepwatch true
    contains "$output" wall
    run -125 ./time
    run -125 ./time --nonsense true
    run -0 ./time -V
    contains "$output" stepwatch
}

@test "-o replaces, -a adds, and -f overrides the ending and --as" {
    echo old >r.json
    stepwatch --as csv -f one -o r.json true
    stepwatch -f two --append --output=r.json true
    run -1 stepwatch -f '%x' -ao r.json false
    [ "$(cat r.json)" = $'one\ntwo\nCommand exited with non-zero status 1\n1' ]
    ln -s "$(type -P stepwatch)" time
    ./time -o first -o last.json true
    [ ! -e first ]
    grep -q maxresident last.json
}

@test "GNU time's two faults are not copied" {
    run -137 stepwatch -qf %x sh -c 'kill -9 $$'
    [ "$output" = 137 ]
    [ -w /dev/full ] || return 0
    run -125 stepwatch -p -o /dev/full true
}

@test "the figures are those of the JSON, and -v shows regions after GNU time's lines" {
    stepwatch -v -o v.txt -o r.json act call load sleep 30
    for pair in 'Maximum resident:max_rss_bytes / 1024' Minor:minor_faults Major:major_faults \
        Voluntary:voluntary_switches Involuntary:involuntary_switches inputs:blocks_in \
        outputs:blocks_out; do
        holds r.json "run.${pair#*:} == $(sed -n "s/.*${pair%:*}.*: //p" v.txt)"
    done
    holds r.json 'run.minor_faults > 0 and run.voluntary_switches > 0'
    tail -n +24 v.txt | grep -q '^  load '
}

@test "a format gives full precision, and a region's figures" {
    run stepwatch -f '{"s": %{wall}, "ns": %{wall_ns}, "count": %{count:a/b}, "b": %{total_ns:a/b},
        "a": %{region:a}, "none": "%{total:c} %{count:c} %{device:a} %{signal}", "e": %e}' \
        act begin a call b begin b sleep 20 end b end a
    jq -e '(.s * 1e9 | round) == .ns and .count == 2 and .b >= 2e7 and .a * 1e9 + 1 >= .b and
        .a <= .s and .none == "? 0 ? ?" and (.e * 100 | round) == (.ns / 1e7 | floor)' <<<"$output"
    run -125 stepwatch -f '%{wal}' touch ran
    contains "$output" "unknown figure 'wal'"
    [ ! -e ran ]
}

@test "a format with figures of our own tells of notes and inexact figures, and GNU's does not" {
    run --separate-stderr stepwatch -o out -f '%{count:a}' act call a end b
    [ "$(<out)" = 1 ]
    [ "$stderr" = "stepwatch: note: ignored an end with no begin: b" ]
    run stepwatch -f '%{count:a} %{remarks}|%{remarks:c}' act call a end b begin c
    [ "$output" = "1 ignored an end with no begin: b|1 unfinished" ]
    run stepwatch -q -f '%{count:a}' act call a end b
    [ "$output" = 1 ]
    run stepwatch -f %x act call a end b
    [ "$output" = 0 ]
}

@test "help and version without their dashes get a hint" {
    for word in help version; do
        run -127 env PATH="$PWD" "$(type -P stepwatch)" "$word"
        contains "$output" "stepwatch --$word"
    done
}

@test "-q drops the status from the text, and keeps it in the JSON" {
    run -3 stepwatch -q -o - -o r.json sh -c 'exit 3'
    [[ $output == *wall* && $output != *status* ]]
    holds r.json 'run.exit_code == 3'
}

#!/usr/bin/env bats
# Regions in programs built against the installed library, under the command and without it.
load helper

setup_file() {
    build act.c
}

@test "the example prints its region tree" {
    build "$SOURCE_DIR/examples/solver.c"
    run stepwatch -- solver
    [ "$status" -eq 0 ]
    [[ $output =~ "  region "\ +total\ +self\ +"% wall"\ +calls\ +mean\ +p99 ]]
    [[ $output =~ "  fill ".*B/s.*"  solve ".*"  ├─ smooth ".*" 200 ".*"  └─ energy ".*"(outside)" ]]
}

@test "regions are off, and silent, without a reason to record" {
    run act begin a end b step c work B
    [ "$status" -eq 0 ]
    [ -z "$output" ]
    [ -z "$(ls -A)" ]
}

@test "top-level regions and the time outside add up to the wall time" {
    stepwatch -o r.json act call a begin b sleep 20 call c end b
    holds r.json 'paths == ["a", "b", "b/c"] and region("b").self_ns >= 19990000'
    holds r.json 'region("a").total_ns + region("b").total_ns + run.outside_ns == run.wall_ns'
}

@test "threads are summed, and the report says so" {
    run stepwatch -o r.json -o - act threads t threads t
    holds r.json 'region("t") | .count == 16000 and .threads == 16'
    holds r.json 'run.outside_ns == run.wall_ns - region("t").elapsed_ns'
    contains "$output" threads
    contains "$output" "summed over threads"
}

@test "children and grandchildren reach one report, each call once" {
    stepwatch -o r.json act call a begin open fork call a end open call b 'done' end open \
        system 'act call a fork call a done exec act call a'
    holds r.json 'paths == ["a", "open", "b"] and run.notes == null'
    holds r.json '[run.regions[] | .count] == [5, 1, 1] and all(run.regions[]; .unfinished == 0)'
}

@test "a crash, _exit or SIGKILL loses nothing" {
    ulimit -c 0
    for death in 'raise 6' 'raise 9' '_exit 3' 'exit 3'; do
        # shellcheck disable=SC2086
        run stepwatch -o r.json -o - act call a call a begin b begin c sleep 30 $death
        [[ $output =~ "└─ c ".*"1 unfinished" ]]
        holds r.json 'region("a") | .count == 2 and .unfinished == 0'
        holds r.json 'region("b/c") | .count == 1 and .unfinished == 1 and .total_ns >= 29990000'
        holds r.json 'region("b/c") | (has("min_ns") or has("lower_bound")) | not'
        holds r.json 'region("b").total_ns | . >= 29990000'
        holds r.json 'region("b").total_ns <= run.wall_ns'
    done
}

@test "where the moment of death is unknown, the time is a lower bound" {
    run stepwatch -o r.json -o - sh -c 'act begin a sleep 30 call b raise 9; sleep 0.3'
    holds r.json 'region("a") | .unfinished == 1 and .lower_bound and .total_ns >= 29990000'
    holds r.json 'region("a").total_ns <= run.wall_ns - 300000000'
    [[ $output =~ "  a "\ +">" ]]
}

@test "the last step ends with the program" {
    stepwatch -o r.json act step a step b
    holds r.json 'region("b") | .count == 1 and .unfinished == 0'
}

@test "the report names mismatched calls" {
    run stepwatch act begin outer begin inner end typo end outer
    [[ $output =~ "└─ inner ".*"1 never ended" ]]
    contains "$output" "ignored an end with no begin: typo"
}

@test "names of any bytes stay apart, and stay text" {
    run stepwatch -o r.json -o - act call $'\xff' call $'\xfe' call '\xFF' call $'\e[2J\n"' call é
    holds r.json 'paths == ["\ufffdFF", "\ufffdFE", "\\xFF", "\u001b[2J\n\"", "é"]'
    [[ $output != *$'\e'* ]]
    iconv -f UTF-8 -t UTF-8 <<<"$output"
}

@test "a large tree is folded to what matters, and --all shows it whole" {
    run stepwatch act many 3000 begin slow sleep 50 end slow begin hung raise 9
    [ "${#lines[@]}" -lt 60 ]
    [[ $output =~ "  slow ".*"  hung ".*"more)".*"--all" ]]
    run stepwatch --all act many 3000
    [ "$(grep -c '^  region [0-9]' <<<"$output")" -eq 3000 ]
}

@test "100,000 regions are all recorded" {
    stepwatch -o r.json act many 100000
    holds r.json '(run.regions | length == 100000 and all(.count == 2)) and run.notes == null'
}

@test "with no room for the ledger the program runs on, and the report says so" {
    stepwatch -o r.json bash -c 'ulimit -f 1; exec act many 10'
    holds r.json 'run.exit_code == 0 and note("process_dropped")[0].count == 1'
    stepwatch -o r.json bash -c 'ulimit -f 200; exec act many 5000'
    holds r.json 'run.exit_code == 0 and ([run.regions[].count] | add) + note("no_room")[0].count == 10000'
}

@test "C++ scopes work in static constructors and under exceptions, shared and static" {
    for link in -Wl,-Bdynamic "$STAGE_LIBDIR/libstepwatch.a"; do
        build scopes.cpp -std=c++11 -Wpedantic -Wshadow -Wold-style-cast "$link"
        stepwatch -o r.json scopes
        STEPWATCH_OUTPUT=own.json scopes
        for report in r.json own.json; do
            holds $report 'paths == ["constructor", "made up", "made up/hot", "caught", "destructor"]'
            holds $report 'region("made up/hot") | .count == 3 and .estimated'
        done
    done
}

@test "STEPWATCH_DISABLE needs no library, and still evaluates the arguments" {
    read -ra flags <<<"-DSTEPWATCH_DISABLE -Wall -Wextra -Werror $(pkg-config --cflags stepwatch)"
    $CXX "${flags[@]}" "$SOURCE_DIR/tests/programs/scopes.cpp" -o quiet
    $CC -O2 -std=c99 -pedantic "${flags[@]}" -c "$SOURCE_DIR/examples/solver.c"
    stepwatch -o r.json ./quiet
    holds r.json 'paths == []'
    [[ $(nm solver.o) != *stepwatch* ]]
}

@test "a plug-in may be unloaded, and the library leaves no handler, thread or descriptor" {
    build plugin.c -shared -fPIC
    build host.c -Wl,--as-needed -ldl
    stepwatch -o r.json host "$BATS_FILE_TMPDIR/plugin"
    holds r.json 'region("in the plug-in").count == 2'
}

@test "STEPWATCH_CLOCK picks the clock" {
    STEPWATCH_CLOCK=posix stepwatch -o r.json act begin a sleep 10 end a
    holds r.json 'run.clock == "posix" and region("a").total_ns >= 10000000'
    STEPWATCH_CLOCK=posix run stepwatch clocks
    [[ $output =~ posix.*"default: STEPWATCH_CLOCK asks for it" ]]
    STEPWATCH_CLOCK=sundial run -125 stepwatch clocks
    contains "$output" sundial
}

@test "STEPWATCH_OUTPUT gives the same report without the command" {
    STEPWATCH_OUTPUT=own.json act cd / begin a call b work B end a
    stepwatch -o r.json act cd / begin a call b work B end a
    shape='.results[0].runs[0].regions | map([.path, .count, .work, keys])'
    [ "$(jq "$shape" own.json)" = "$(jq "$shape" r.json)" ]
    STEPWATCH_OUTPUT=- run --separate-stderr act call a
    [[ -z $output && $stderr =~ "wall ".*"  a " ]]
}

@test "that report's CPU time covers the same span as its wall time" {
    # shellcheck disable=SC2016
    STEPWATCH_OUTPUT=r.json bash -c 'for ((i = 0; i < 100000; i++)); do :; done; exec act call a'
    holds r.json 'run | .user_ns >= 0 and .system_ns >= 0 and .user_ns + .system_ns <= .wall_ns + 2e7'
}

@test "a program can ask for its own report" {
    act call early enable call a begin b json >r.json
    holds r.json 'paths == ["a", "b"] and run.running and region("b").unfinished == 1'
    [ "$(act output r.txt call a)" = 0 ]
    grep -q '^  a ' r.txt
    [ "$(act output missing/r.txt call a)" = -1 ]
}

@test "a report that cannot be written goes to standard error, and the program is unharmed" {
    STEPWATCH_OUTPUT=missing/r.json run -7 act call a exit 7
    [[ $output =~ "cannot write ".*missing/r.json.*"  a " ]]
}

@test "the JSON is the same in a locale with a decimal comma" {
    needs localedef
    localedef -i de_DE -f ISO-8859-1 ./comma || skip "needs the locale sources"
    # With LOCPATH set, glibc's newlocale() leaks a copy of it.
    ASAN_OPTIONS=detect_leaks=0 LOCPATH=$PWD STEPWATCH_OUTPUT=r.json env LC_ALL=comma act locale begin a work B end a
    holds r.json 'region("a").work.amount == 1234.5'
}

@test "a set-uid program ignores the environment" {
    [ "$(id -u)" -eq 0 ] || skip "needs root"
    [[ $CFLAGS != *-fsanitize=address* ]] || skip "LeakSanitizer fails in a set-uid program"
    build act.c "$STAGE_LIBDIR/libstepwatch.a" -Wl,--as-needed -o privileged
    chown 65534 privileged
    chmod u+s privileged
    run env STEPWATCH_OUTPUT=- ./privileged call a
    [[ $status -eq 0 && -z $output ]]
    stepwatch -o r.json ./privileged call a
    holds r.json 'paths == []'
}

@test "the library needs only the C library, and exports only versioned names of its own" {
    needs readelf
    [[ $CFLAGS != *-fsanitize* ]] || skip "a sanitizer adds its own library"
    run ! grep -v 'libc\.so\|ld-\|libpthread\|libdl' < <(readelf -d "$STAGE_LIBDIR/libstepwatch.so" | grep NEEDED)
    run ! grep -v ' stepwatch_.*@@STEPWATCH_0[.0-9]*$\| STEPWATCH_0[.0-9]*$' < <(nm -D --defined-only "$STAGE_LIBDIR/libstepwatch.so")
}

@test "a program that clears its environment is still recorded, and so are its forks" {
    stepwatch -o r.json -o r.trace.json act unset STEPWATCH_LEDGER unset STEPWATCH_SCOPE \
        unset STEPWATCH_TRACE call a fork call b 'done'
    holds r.json 'paths == ["a", "b"]'
    holds r.trace.json '[.traceEvents[] | select(.cat == "region").name] | sort == ["a", "b"]'
}

@test "the report says so when the ledgers are removed during the run" {
    # shellcheck disable=SC2016
    stepwatch -o r.json act call a system 'rm -r "$STEPWATCH_LEDGER"' call b
    holds r.json 'note("directory_removed") | length == 1'
}

@test "literal names that differ only a little stay apart, optimised or not" {
    for level in -O0 -O2; do
        CFLAGS="$CFLAGS $level" build literals.c
        stepwatch -o r.json -- literals
        holds r.json '[run.regions[] | {(.path | join("/")): .count}] | add == {"a": 8, "a ": 4, "": 12,
            "a long name: 1, and more of it": 9, "a long name: 2, and more of it": 3, "scope": 12,
            "scope/first": 12, "scope/second": 6, "scope/second ": 6, "scope/second/inner": 6,
            "scope/second /inner": 6}'
        holds r.json 'run.notes == null'
    done
}

#!/usr/bin/env bats
# Figures for a tree of processes, and the run's directory.
# shellcheck disable=SC2016,SC2154
load helper
load launch

# peak_reaches MB: asks the running stepwatch whether it has seen that much.
peak_reaches() {
    kill -USR1 "$pid"
    awk -v least="$1" '$0 ~ /peak memory [0-9.]+ MiB/ { sub(/.*peak memory /, ""); found += $1 * 1.048576 >= least }
        END { exit !found }' err
}

# hold LEAST MB WORKERS KIND: lets them go once stepwatch has seen the least that it should.
hold() {
    needs_linux
    start stepwatch -o r.json -o r.txt subject hold "${@:2}"
    eventually test -e holds-0 -a -e holds-1 -a -e holds-2
    eventually peak_reaches "$1"
    sleep 0.3
    touch go
    finish
}

@test "an orphan's CPU time is counted" {
    needs_linux
    stepwatch -o r.json sh -c '(subject burn 200 &) | cat'
    holds r.json 'run.user_ns + run.system_ns | . >= 2e8 and . < 3.9e8'
}

@test "what is still running is named and counted, and neither awaited nor killed" {
    needs_linux
    stepwatch -o r.json -o r.txt sh -c '(subject burn 200 burnt go && touch lived) 3>&- &
        until [ -e burnt ]; do sleep 0.1; done'
    holds r.json 'run.user_ns + run.system_ns >= 2e8'
    holds r.json 'any(note("still_running")[]; .subject == "subject")'
    grep -q 'still running.*subject' r.txt
    touch go
    eventually test -e lived
}

@test "what is still running goes by a file's name, never by its arguments or a title of its own" {
    needs_linux
    printf '#!/bin/sh\nsubject burn 0 "$1" go\n' >a-script-with-a-long-name
    chmod +x a-script-with-a-long-name
    cat >job <<'END'
./a-script-with-a-long-name first "--password=$SECRET" &
(exec -a "$SECRET" subject burn 0 second go) &
(exec -a "$SECRET" bash -c 'printf %s "$0" >/proc/self/comm; subject burn 0 third go; :') &
until [ -e first -a -e second -a -e third ]; do sleep 0.05; done
END
    SECRET=hunter2 stepwatch -o r.json -o r.txt bash job 3>&-
    holds r.json '[note("still_running")[] | [.subject, .count]] | sort
        == [["a-script-with-a-long-name", 1], ["bash", 1], ["subject", 3]]'
    run -1 grep hunter2 r.json r.txt
}

@test "a child that stepwatch had before it began is no part of the run" {
    sh -c 'subject burn 300 burnt go 3>&- & until [ -e burnt ]; do sleep 0.1; done
        exec stepwatch -o r.json true'
    holds r.json 'run.notes == null and run.user_ns + run.system_ns < 2e8'
}

@test "three workers of 100 MB read about 300 MB together, and 100 MB each" {
    hold 290 100 3 own
    holds r.json 'run.tree_memory_bytes | . > 2.9e8 and . < 3.6e8'
    holds r.json 'run.max_rss_bytes | . > 1e8 and . < 1.3e8'
    holds r.json '(run.memory | length | . > 0 and . <= 512)'
    grep -q 'peak memory [23].. MiB (all processes)' r.txt
}

@test "pages that workers share count once" {
    hold 95 100 3 shared
    holds r.json 'run.tree_memory_bytes | . >= 1e8 and . < 1.4e8'
}

@test "and once they have copied them, for each" {
    hold 190 50 3 copied
    holds r.json 'run.tree_memory_bytes | . > 1.9e8 and . < 2.5e8'
}

@test "a small command's peak memory is no more than GNU time's" {
    [[ $CFLAGS != *-fsanitize* ]] || skip "a sanitizer makes every process large"
    gnu=$(type -P time) || skip "needs GNU time"
    true=$(type -P true)
    median() { for _ in {1..15}; do "$1" -f %M "$true" 2>&1; done | sort -n | sed -n 8p; }
    [ $(($(median stepwatch) * 100)) -le $(($(median "$gnu") * 115)) ]
    # A benchmark's runs share one keeper, whose size depends on where its libraries were mapped.
    for _ in {1..15}; do
        stepwatch bench -N -r 11 -o r.json "$true" >/dev/null 2>&1
        jq '[.results[0].runs[].max_rss_bytes] | sort[5] / 1024' r.json
    done >readings
    [ $(($(sort -n readings | sed -n 8p) * 100)) -le $(($(median "$gnu") * 115)) ]
}

@test "the ledgers of finished processes are folded in and removed during the run" {
    start stepwatch -o r.json sh -c 'for i in $(seq 200); do act call a; done
        echo "$STEPWATCH_LEDGER" >where; subject burn 0 burnt go'
    eventually test -e burnt
    has_no_ledger() { [ -z "$(find "$(cat where)" -name '*.ledger')" ]; }
    eventually has_no_ledger
    touch go
    finish
    holds r.json 'region("a").count == 200'
}

@test "a killed child's open region lasts at least until it was last seen alive" {
    start stepwatch -o r.json sh -c 'act begin a system "subject burn 0 burnt go" raise 9; true'
    eventually test -e burnt
    sleep 0.2
    kill -USR1 "$pid"
    eventually grep -q '1 open' err
    touch go
    finish
    holds r.json 'region("a") | .unfinished == 1 and .lower_bound and .total_ns >= 2e8'
    holds r.json 'region("a").total_ns < run.wall_ns'
}

@test "a later run clears up after a killed stepwatch, and after nobody else" {
    mkdir -p tmp/stepwatch-master
    export STEPWATCH_TMPDIR=$PWD/tmp
    start stepwatch -o r.json act call a system 'subject burn 0 first go'
    living=$pid
    start stepwatch act call a system 'subject burn 0 second go' many 5000 system 'touch lived'
    eventually test -e first -a -e second
    kill -9 "$pid"
    finish
    [ "$(find tmp -mindepth 1 -type d | wc -l)" -eq 3 ]
    touch -d '2 days ago' tmp/*/run
    stepwatch true
    [ "$(find tmp -mindepth 1 -type d | wc -l)" -eq 2 ]
    touch go
    wait "$living"
    eventually test -e lived
    holds r.json 'paths == ["a"]'
    [ "$(ls tmp)" = stepwatch-master ]
}

@test "a directory that cannot be used is refused before the command starts" {
    STEPWATCH_TMPDIR=missing run -125 stepwatch touch ran
    contains "$output" STEPWATCH_TMPDIR=missing
    [ ! -e ran ]
}

@test "a script with no #! line, and a megabyte of arguments, run as they do untimed" {
    echo 'echo $#' >plain
    chmod +x plain
    mapfile -t words < <(seq -f '%0100g' 10000)
    [ "$(stepwatch -o /dev/null ./plain "${words[@]}")" = 10000 ]
}

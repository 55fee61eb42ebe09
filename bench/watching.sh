#!/usr/bin/env bash
# What it costs to watch a large build, a flood of output and a tree's memory.
# shellcheck source=bench/figures.bash disable=SC2016
. "$SOURCE_DIR/bench/figures.bash"
build one_region.c
build ../tests/programs/subject.c

# `sh -c "$timed" - FILE OPTION...` runs stepwatch, and leaves its process id in FILE.
timed='echo $$ >"$1"; shift; exec stepwatch -o r.json "$@"'

printf 'all: %s\nt%%:\n\t@./one_region\n' "$(seq -f 't%g' -s ' ' 10000)" >Makefile
MAKEFLAGS='' sh -c "$timed" - pid sh -c '
    while [ ! -e built ]; do du -sk "$STEPWATCH_LEDGER" 2>/dev/null; sleep 0.1; done >space &
    make -sj8; touch built; wait; grep VmHWM "/proc/$(cat pid)/status" >peak'
jq -e '.results[0].runs[0].regions[0].count == 10000' r.json >/dev/null
figure "make -j8 of 10,000 processes, stepwatch's memory" "$(awk '{ print $2 / 1024 }' peak)" MiB most 32
figure "the most ledger space (625 MiB if kept)" "$(sort -n space | awk 'END { print $1 / 1024 }')" MiB most 32

awk 'BEGIN { for (i = 0; i < 2500000; i++)
    if (i % 1000) printf "cc -O2 -Wall -Iinclude -c src/part%d/file%d.c -o out/file%d.o\n", i % 97, i, i
    else printf "Building target%d\n", i % 50000 }' >log
for pattern in '^Building (.*)' '(Building|Linking|Testing) (\w+)' '^[A-Z][a-z]+ ([a-z0-9]+)$' \
    '(\w+) [0-9]+ [0-9]+' '^'; do
    for _ in 1 2 3; do
        stepwatch --step-on "$pattern" -f '%{wall}' -o wall cat log | cat >/dev/null
        jq -n "$(wc -c <log) / 1e6 / $(cat wall)"
    done >rates
    if [ "$pattern" = '^' ]; then
        figure "--step-on with each of 2.5 M lines a new step" "$(median <rates)" MB/s
    else
        figure "--step-on '$pattern'" "$(median <rates)" MB/s least 200
    fi
done

# The first figure of schedstat is the CPU time so far, in nanoseconds.
for workers in '100 3 own' '100 3 copied' '1 200 own'; do
    rm -f go
    sh -c "$timed" - pid sh -c "./subject hold $workers &"'
        sleep 5; cat "/proc/$(cat pid)/schedstat" >used; touch go; wait'
    figure "sampling for 5 s, MB x workers: $workers" "$(awk '{ print $1 / 5e7 }' used)" % most 1.5
done

#!/usr/bin/env bash
# What the looks at a command's activity cost, and how right they are.
# shellcheck source=bench/figures.bash disable=SC2016
. "$SOURCE_DIR/bench/figures.bash"
build ../tests/programs/waiter.c

# watching NAME SCRIPT: the first figure of schedstat is stepwatch's CPU time so far.
watching() {
    sh -c 'echo $$ >pid; exec stepwatch -o r.json sh -c "$0"' "$2"'
        cat "/proc/$(cat pid)/schedstat" >used; grep VmHWM "/proc/$(cat pid)/status" >peak'
    figure "watching $1" "$(jq "$(cut -d' ' -f1 used) * 100 / .results[0].runs[0].wall_ns" r.json)" \
        % most 1.5
}

watching "one thread that computes" './waiter spin 3000'
watching "regions that take turns" './waiter alternate 700'
watching "2,000 threads" './waiter pool 2000 spin 4000'
watching "2,000 processes" 'for i in $(seq 2000); do sleep 10 & done; wait'
watching "5,000 brief processes" 'seq 5000 | xargs -P2 -n1 true'
figure "its memory then" "$(awk '{ print $2 / 1024 }' peak)" MiB most 32

cp waiter short
stepwatch -o r.json sh -c './waiter step a spin 500 step b sleep 500 step c poll 500
    for i in $(seq 10); do ./short spin 50; done'
while read -r name limit unit filter; do
    figure "error in ${name//_/ }" "$(jq ".results[0].runs[0] | $filter | fabs" r.json)" "$unit" \
        most "$limit"
done <<'END'
computing 3 pts 100 * (.activity.computing_ns - .user_ns - .system_ns) / .wall_ns
sleep 3 pts 100 * (.activity.sleep_ns - 5e8) / .wall_ns
network 3 pts 100 * (.activity.network_ns - 5e8) / .wall_ns
the_CPU_time_of_50_ms_runs 10 % (.programs[] | select(.name == "short").cpu_ns) / 5e6 - 100
a_region's_CPU_time 10 % .regions[0].cpu_ns / 5e6 - 100
END

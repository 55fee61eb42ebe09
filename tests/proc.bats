#!/usr/bin/env bats
# Where /proc is another namespace's, lacks files, hides processes or is missing.
# shellcheck disable=SC2016,SC2154
load helper
load launch

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    needs_linux
}

# Each of these puts into $within what runs a command there. The first process of a namespace is a
# shell, since all others are killed when it ends.
in_outer_proc() {
    unshare -rpf true 2>/dev/null || skip "needs PID namespaces"
    within=(unshare -rpf sh -c '"$@"; exit' -)
}

without_proc() {
    [[ $CFLAGS != *-fsanitize* ]] || skip "sanitizers need /proc"
    unshare -rm mount -t tmpfs none /proc 2>/dev/null || skip "needs mount namespaces"
    within=(unshare -rm sh -c 'mount -t tmpfs none /proc && exec "$@"' -)
}

# Root's capabilities and its group would see through hidepid.
under_hidepid() {
    within=(unshare -rmpf sh -c 'mount -t proc -o "hidepid=$0" proc /proc &&
        setpriv --bounding-set=-all "$@"; exit' "$1")
    [ "$(id -u)" != 0 ] || within=(unshare -mpf sh -c 'mount -t proc -o "hidepid=$0,gid=1" proc /proc &&
        setpriv --bounding-set=-all "$@"; exit' "$1")
    "${within[@]}" sh -c '! cat /proc/1/stat' 2>/dev/null || skip "needs a /proc of its own, with hidepid"
}

# lacking FILE...: adds to $within.
lacking() {
    [ -e "$BATS_FILE_TMPDIR/lacking" ] || CFLAGS=-O1 LDFLAGS='' build lacking.c -shared -fPIC -Wl,--as-needed -ldl
    within+=(env "LACKING= $* " "LD_PRELOAD=$BATS_FILE_TMPDIR/lacking"
        "ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0")
}

# copy_pages: four processes share 50 MB, and three of them copy it.
copy_pages() {
    "${within[@]}" stepwatch -o r.json -o r.txt sh -c 'subject hold 50 3 copied &
        until [ -e holds-0 -a -e holds-1 -a -e holds-2 ]; do sleep 0.05; done
        sleep 1.5; touch go; wait'
}

figures_are_right() {
    copy_pages
    holds r.json 'run | .tree_memory_bytes > 1.9e8 and .tree_memory_bytes < 2.5e8 and (.memory_lower_bound | not)'
    rm go
    "${within[@]}" stepwatch -o r.json sh -c 'subject burn 200 burnt go 3>&- &
        until [ -e burnt ]; do sleep 0.1; done'
    holds r.json 'run | .user_ns + .system_ns >= 2e8 and .user_ns + .system_ns < 3.9e8 and (.cpu_lower_bound | not)'
    holds r.json '[note("still_running")[] | [.subject, .count]] == [["subject", 1]]'
}

# timeout_ends_all STUBBORN: and spares a process that is not of the run.
timeout_ends_all() {
    local before=$SECONDS
    rm -f go pids
    "${within[@]}" sh -c 'sleep 60 & bystander=$!
        stepwatch -o r.json --timeout 1s --kill-after "$1" sh -c "(subject hide $0 &); subject hide $0"
        [ $? = 124 ] && [ "$(wc -l <pids)" = 4 ] || exit 1
        for pid in $(cat pids); do ! kill -0 "$pid" 2>/dev/null || exit 2; done
        kill -USR1 "$bystander"; wait "$bystander"; [ "$(kill -l $?)" = USR1 ]' \
        "$1" "$(($1 ? 100 : 20000))ms" 3>&-
    holds r.json 'run.timed_out and note("still_running") == []'
    # SIGTERM reached them all, so the grace period was not waited out.
    [ $((SECONDS - before)) -lt 20 ]
}

@test "with an outer namespace's /proc the figures are right, and a time-out ends the tree" {
    in_outer_proc
    figures_are_right
    timeout_ends_all 1
}

@test "so they are with no children files" {
    lacking children
    figures_are_right
    timeout_ends_all 1
}

@test "with no smaps_rollup, copied pages still count" {
    lacking smaps_rollup
    copy_pages
    holds r.json 'run | .tree_memory_bytes > 1.9e8 and .tree_memory_bytes < 2.5e8 and (.memory_lower_bound | not)'
}

@test "with no smaps either, the tree's memory is a lower bound" {
    lacking smaps_rollup smaps
    copy_pages
    grep 'peak memory > *[0-9]' r.txt
    holds r.json 'run | .memory_lower_bound and .tree_memory_bytes < 2.5e8'
}

@test "under hidepid the figures are right while no process is hidden" {
    under_hidepid 2
    figures_are_right
}

@test "and lower bounds when one is" {
    for level in 1 2; do
        under_hidepid $level
        "${within[@]}" stepwatch -o r.json sh -c 'subject hide 0 3>&- &
            until [ -e pids ]; do sleep 0.05; done; sleep 0.2'
        holds r.json 'run.memory_lower_bound and run.cpu_lower_bound and note("still_running") != []'
        rm pids
    done
}

@test "a time-out ends hidden processes, also with no children files" {
    under_hidepid 2
    timeout_ends_all 0
    lacking children
    timeout_ends_all 1
}

@test "with no /proc the tree's memory is absent, and leftovers make the rest lower bounds" {
    without_proc
    "${within[@]}" stepwatch -o r.json subject burn 50
    holds r.json 'run | .tree_memory_bytes == null and .max_rss_bytes > 0 and (.cpu_lower_bound | not)'
    "${within[@]}" stepwatch -o r.json sh -c 'subject burn 0 burnt go 3>&- &'
    holds r.json 'run.cpu_lower_bound and (note("still_running") | length == 1)'
}

@test "with no /proc a time-out still ends the tree" {
    without_proc
    timeout_ends_all 0
    timeout_ends_all 1
}

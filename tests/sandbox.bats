#!/usr/bin/env bats
# Recording in programs that confine themselves, and in sandboxes.
# shellcheck disable=SC2016
load helper

setup_file() {
    is_linux_build || skip "needs the Linux back end"
    build act.c
    build confined.c
    build act.c "$STAGE_LIBDIR/libstepwatch.a" -Wl,--as-needed -o "$BATS_FILE_TMPDIR/alone"
}

confined_records() {
    [[ $CFLAGS != *-fsanitize* ]] || skip "a sanitizer cannot run so confined"
    run stepwatch -o r.json -o r.trace.json confined "$1"
    [ "$status" -ne 77 ] || skip "not allowed here"
    holds r.json 'run.exit_code == 0 and run.notes == null'
    holds r.json '[region("child/999", "parent/999", "thread/999").count] == [6, 1, 1]'
}

needs_bwrap() {
    needs bwrap
    bwrap --ro-bind / / --dev /dev --unshare-all true 2>/dev/null || skip "needs namespaces"
}

@test "under seccomp, first regions, growth, threads, forks and exit need only the listed calls" {
    confined_records seccomp
}

@test "a program may close every descriptor" {
    confined_records closed
}

@test "or lock its memory" {
    [ "$(id -u)" -eq 0 ] || skip "needs root"
    confined_records locked
}

@test "or have little address space" {
    confined_records small
}

@test "a program sees no further descriptor" {
    stepwatch -o r.json act call a system 'ls /proc/$PPID/fd >timed'
    act call a system 'ls /proc/$PPID/fd >untimed'
    diff timed untimed
}

@test "on overlayfs a living process is not taken for dead" {
    mkdir lower upper work merged
    on_overlay() {
        unshare -rm sh -c 'mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged &&
            exec "$@"' - "$@"
    }
    on_overlay true 2>/dev/null || skip "needs overlayfs"
    STEPWATCH_TMPDIR=merged on_overlay stepwatch -o r.json sh -c \
        'act call a sleep 200 call a fork call b sleep 200 call b done call late; true'
    holds r.json '[run.regions[].count] == [2, 2, 1] and run.notes == null'
}

@test "nor is one in a PID namespace, nor its forked child" {
    unshare -rpf true 2>/dev/null || skip "needs a PID namespace"
    stepwatch -o r.json unshare -rpf act call a fork call b sleep 200 call b 'done' call a
    holds r.json '[run.regions[].count] == [2, 2] and run.notes == null'
}

@test "regions and steps are recorded with a private /dev/shm and a read-only root" {
    needs_bwrap
    for options in '' '--unshare-user --uid 7' '--unshare-pid --proc /proc --as-pid-1'; do
        # shellcheck disable=SC2086
        STEPWATCH_TMPDIR='' stepwatch -o r.json bwrap --ro-bind / / --dev /dev $options sh -c \
            'stepwatch step s; act call a fork call b done; stepwatch region r -- act call c; /bin/true'
        holds r.json 'paths == ["s", "s/a", "s/b", "s/r", "s/r/c"] and run.notes == null'
    done
}

@test "and in a chroot with no /proc" {
    [[ $CFLAGS != *-fsanitize* ]] || skip "a sanitizer needs /proc"
    unshare -r true 2>/dev/null || skip "needs a user namespace"
    mkdir root
    build act.c -static -o root/act 2>/dev/null || skip "needs static libraries"
    stepwatch -o r.json unshare -r --root root /act call a
    holds r.json 'paths == ["a"] and run.notes == null'
}

@test "and with a cleared environment, however briefly a program runs" {
    stepwatch -o r.json -o r.trace.json env -i "$(command -v sh)" -c \
        "$(command -v stepwatch) step s; $(command -v alone) call a"
    holds r.json 'paths == ["s", "s/a"] and run.notes == null'
    jq -e '.traceEvents | any(.name == "a")' r.trace.json
    stepwatch -o r.json env STEPWATCH_LEDGER= act call a
    holds r.json 'paths == [] and run.notes == null'
}

@test "a program that has no way out of its sandbox is named, and no other is" {
    needs_bwrap
    for options in --unshare-net '--clearenv --unshare-pid'; do
        # shellcheck disable=SC2086
        STEPWATCH_TMPDIR='' stepwatch -o r.json bwrap --ro-bind / / --dev /dev $options \
            --setenv LD_LIBRARY_PATH "$STAGE_LIBDIR" "$(command -v act)" call a system 'sleep 1.5'
        holds r.json 'paths == [] and [run.notes[] | [.kind, .subject]] == [["process_dropped", "act"]]'
    done
}

@test "a script's step says so itself" {
    needs_bwrap
    STEPWATCH_TMPDIR='' run -0 stepwatch bwrap --ro-bind / / --dev /dev --unshare-all stepwatch step a
    contains "$output" "steps cannot be recorded from this sandbox"
}

@test "a program of another user is named too, with its environment or without" {
    [ "$(id -u)" -eq 0 ] || skip "needs root"
    for option in '' --reset-env; do
        # shellcheck disable=SC2086
        stepwatch -o r.json setpriv --reuid 65534 $option /dev/fd/7 call a 7<"$(command -v alone)"
        holds r.json 'run.exit_code == 0 and paths == [] and (note("process_dropped") | length) == 1'
    done
}

@test "a stepwatch in a sandbox has its own regions, and the run around it says that it has not" {
    needs_bwrap
    STEPWATCH_TMPDIR='' stepwatch -o outer.json bwrap --bind / / --dev /dev \
        stepwatch -o inner.json act call a
    holds inner.json 'paths == ["a"] and run.notes == null'
    holds outer.json 'paths == [] and note("process_dropped")[0].subject == "stepwatch"'
}

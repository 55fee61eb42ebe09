#!/usr/bin/env bats
# The recorder under load and in want. The timed program must never crash or hang.
load helper

setup_file() {
    build stress.c
    build act.c
}

# in_small_tmpfs SIZE COMMAND...: runs it with ./small as a file system of that size.
in_small_tmpfs() {
    mkdir -p small
    unshare -rm sh -c 'mount -t tmpfs -o "size=$1" none small && shift && exec "$@"' - "$@"
}

needs_mounts() {
    in_small_tmpfs 4k true 2>/dev/null || skip "needs a mount namespace"
}

@test "1,000 threads at once" {
    stepwatch -o r.json stress together
    holds r.json 'region("worker") | .count == 1000 and .threads == 1000'
    holds r.json '[run.regions[1:][].count] == [range(10) | 100000] and run.notes == null'
}

@test "100,000 short threads, in the space of a few" {
    threads=100000
    [[ $CFLAGS != *-fsanitize* ]] || threads=10000
    run -0 stepwatch -o r.json stress brief $threads
    holds r.json "region(\"brief\") | .count == $threads and .threads == $threads"
    [ "$output" -le 131072 ]
}

@test "forks from a threaded program" {
    stepwatch -o r.json stress fork
    holds r.json 'region("child") | .count == 300 and .unfinished == 0'
    holds r.json 'run.notes == null'
}

@test "1,000 SIGKILLs at random moments lose no finished call" {
    stepwatch -o r.json stress kill >progress.json
    holds r.json 'run.notes == null'
    jq -e --slurpfile progress progress.json '
        (.results[0].runs[0].regions | INDEX(.path | join("/"))) as $regions
        | $progress[0] | to_entries | map(
            .value as $done | $regions["\(.key)/outer"] as $outer
            | $regions["\(.key)/outer/inner"] as $inner
            | ($outer, $inner | (.count // 0) - (.unfinished // 0)) as $finished
            | select($finished < $done or $finished > $done + 1
                or ($outer.total_ns // 0) < ($inner.total_ns // 0))
        ) | if . == [] then true else debug | false end' r.json
    holds r.json 'all(run.regions[]; ([.histogram[]?[1]] | add // 0) == .count - .unfinished)'
}

@test "a program that overwrites its ledger runs on, and gets a report" {
    for seed in $(seq 24); do
        stepwatch -o r.json -o r.txt stress overwrite "$seed" >own.json
        holds r.json 'run.exit_code == 0'
        holds own.json '.stepwatch_report == 1'
    done
    holds r.json 'note("damaged") != []'
}

@test "a full file system drops calls, and every one is accounted for" {
    needs_mounts
    STEPWATCH_TMPDIR=small in_small_tmpfs 256k stepwatch -o r.json act many 5000
    holds r.json 'run.exit_code == 0 and ([run.regions[].count] | add) + note("no_room")[0].count == 10000'
    STEPWATCH_TMPDIR=small in_small_tmpfs 8k stepwatch -o r.json act many 5000
    holds r.json 'run.exit_code == 0 and note("process_dropped") != []'
}

@test "so does a full disk" {
    needs mkfs.ext4
    truncate -s 1M disk
    mkfs.ext4 -q -O ^has_journal disk
    mkdir small
    on_disk() { unshare -m sh -c 'mount -o loop disk small && exec "$@"' - "$@"; }
    on_disk true 2>/dev/null || skip "needs root and a loop device"
    STEPWATCH_TMPDIR=small on_disk stepwatch -o r.json act many 20000
    holds r.json 'run.exit_code == 0 and ([run.regions[].count] | add) + note("no_room")[0].count == 40000'
}

@test "a full disk under the report keeps the old one, and shows the new" {
    needs_mounts
    run -0 in_small_tmpfs 16k sh -c \
        'echo old >small/r.json; stepwatch -o small/r.json act many 500; echo "status $?"; cat small/*; ls -A small'
    [[ $output =~ "No space left".*"region 499".*$'status 125\nold\nr.json'$ ]]
}

@test "with no descriptors or no address space left, the program runs on" {
    for want in files memory; do
        [[ $want == files || $CFLAGS != *-fsanitize* ]] || continue
        stepwatch -o r.json stress $want 0
        if [ $want = files ] && is_linux_build; then
            holds r.json 'run.exit_code == 0 and (paths | length) == 5000'
            continue
        fi
        holds r.json 'run.exit_code == 0 and note("process_dropped") != []'
        stepwatch -o r.json stress $want 10
        holds r.json 'run.exit_code == 0 and ([run.regions[].count] | add) + note("no_room")[0].count == 5010'
    done
}

@test "under a low limit of its own, stepwatch runs the program and says what is missing, or refuses" {
    [[ $CFLAGS != *-fsanitize* ]] || skip "a sanitizer needs descriptors and files of its own"
    limited() { bash -c 'ulimit "$1" "$2"; exec stepwatch -o - --as json act call a' - "$@" 3>&- 4>&- | cat >r.json; }
    for files in $(seq 4 16); do
        run limited -n "$files"
        [[ $output == *"Too many open files"* && ! -s r.json ]] ||
            holds r.json 'run.exit_code == 0 and (paths == ["a"]) != (run.notes != null)'
    done
    holds r.json 'paths == ["a"]'
    limited -f 0
    holds r.json 'run.exit_code == 0 and note("process_dropped") != []'
}

@test "a process that changes user as it records has every call accounted for" {
    [ "$(id -u)" -eq 0 ] || skip "needs root"
    stepwatch -o r.json stress user 10
    holds r.json 'run.exit_code == 0 and ([run.regions[].count] | add) + (note("no_room")[0].count // 0) == 5010'
}

@test "with stepwatch itself killed the program runs on, and a recovery clears up" {
    mkdir tmp
    export STEPWATCH_TMPDIR=$PWD/tmp
    run -137 sh -c 'exec stepwatch sh -c "act call a system \"kill -9 $$\" many 5000 && touch survived"'
    eventually test -e survived
    [ -n "$(ls -A tmp)" ]
    cleared() { stepwatch report --recover -o r.json && [ -z "$(ls -A tmp)" ]; }
    eventually cleared
    holds r.json '(paths | length) == 5001'
}

@test "it runs on too if its output was being read for steps" {
    export STEPWATCH_TMPDIR=$PWD
    sh -c 'exec stepwatch --step-on x sh -c "kill -9 $$; seq 100000 && touch survived"' | tail -n 1 >last
    eventually test -e survived
    [ "$(<last)" = 100000 ]
}

#!/usr/bin/env bats
# The files that STEPWATCH_OUTPUT names.
load helper

setup_file() {
    build act.c
}

# names FILE...: the regions of all their reports, sorted.
names() {
    jq -rs '[.[].results[].runs[].regions[]?.path[0]] | sort | join(" ")' "$@"
}

needs_linux() {
    grep -q 'OS_LINUX_TRUE"]=""' "$BUILD_DIR/config.status" || skip "needs Linux"
}

# confine OUTPUT WAY...
confine() {
    needs_linux
    [[ $CFLAGS != *-fsanitize=* ]] || skip "sanitizers open files at exit"
    [ -e "$BATS_FILE_TMPDIR/jailed" ] || build jailed.c
    STEPWATCH_OUTPUT=$1 run --separate-stderr jailed "${@:2}"
    [ "$status" -ne 77 ] || skip "cannot confine a process here"
    [ "$status" -eq 0 ]
}

@test "the last to start has the name, and no report is destroyed" {
    for i in $(seq 20); do
        STEPWATCH_OUTPUT=r.json sh -c "act call a$i; act call b$i"
    done
    [ "$(echo ./*.json)" = ./r.json ]
    [ "$(names r.json) $(names r.json.~1~) $(names r.json.~39~)" = "b20 a1 a20" ]
    [ "$(find . -type f | wc -l)" -eq 40 ]
}

@test "children, forked or not, have files of their own" {
    STEPWATCH_OUTPUT=r.json act call parent fork call child 'done' fork 'done'
    [ "$(names r.json), $(names r.json.~*~)" = "parent, child" ]
    STEPWATCH_OUTPUT=s.json act call parent system 'act call a' system 'act call b'
    [ "$(names s.json), $(names s.json.~1~), $(names s.json.~2~)" = "b, parent, a" ]
    STEPWATCH_OUTPUT='p{pid}.json' act call parent fork call child 'done'
    [ "$(names p*.json)" = "child parent" ]
    [ "$(find . -name 'p*' | wc -l)" -eq 2 ]
}

@test "many at once lose nothing" {
    seq 200 | STEPWATCH_OUTPUT=r.json xargs -P16 -n1 act call
    [ "$(names r.json*)" = "$(seq 200 | LC_ALL=C sort | xargs)" ]
    [ "$(find . -type f | wc -l)" -eq 200 ]
}

@test "nor do processes that all have one id" {
    unshare -rpf true || skip "needs PID namespaces"
    [[ $CFLAGS != *-fsanitize=* ]] || skip "sanitizers need their own /proc"
    seq 5 | STEPWATCH_OUTPUT=r.json xargs -P5 -n1 unshare -rpf act call
    [ "$(names r.json*)" = "1 2 3 4 5" ]
}

@test "a crash leaves no earlier figures under the name, and no empty backups" {
    STEPWATCH_OUTPUT=r.json act call old
    chmod 600 r.json
    for _ in 1 2; do
        # shellcheck disable=SC2016
        STEPWATCH_OUTPUT=r.json run act system 'kill -9 $PPID'
        [ ! -s r.json ]
    done
    STEPWATCH_OUTPUT=r.json act output r.json call new
    STEPWATCH_OUTPUT=unused.json act output other.json
    [ "$(echo ./*)" = "./other.json ./r.json ./r.json.~1~" ]
    [ "$(names r.json) $(names r.json.~1~) $(stat -c %a r.json)" = "new old 600" ]
}

@test "a job with fewer ranks leaves no earlier rank's file to be matched" {
    job() {
        for ((rank = 0; rank < $1; rank++)); do
            PMI_RANK=$rank PMI_SIZE=$1 STEPWATCH_OUTPUT=r.json act call "of$1"
        done
    }
    job 4
    job 2
    [ "$(names ./*.json)" = "of2 of2" ]
    job 1
    [ "$(names ./*.json)" = of1 ]
    job 3
    [ "$(names ./*.json)" = "of3 of3 of3" ]
    [ "$(jq -s length r*)" -eq 10 ]
}

@test "a directory that the program makes or clears still gets the report" {
    STEPWATCH_OUTPUT=out/r.json act system 'mkdir out' call a
    STEPWATCH_OUTPUT=out/r.json act system 'rm out/r.json' call b
    [ "$(names out/r.json)" = b ]
}

@test "only the program and existing files are kept of the command line" {
    needs_linux
    touch input
    STEPWATCH_OUTPUT=r.json act call input system ': --password=hunter2'
    holds r.json '.results[0].command == ["act", "...", "input", "...", "..."]'
    run -1 grep hunter2 r.json
}

@test "a program that forbids itself to open files gets its report" {
    confine r.json seccomp
    [ "$(names r.json)" = 段階 ]
    confine r.txt seccomp
    grep -q 段階 r.txt
    confine /dev/stdout seccomp
    contains "$output" 段階
    confine forked.json seccomp fork
    [ "$(names forked.json)" = "child 段階" ]
    confine closed.json close seccomp
    [[ $stderr =~ "cannot write ".*sandbox.*段階 ]]
}

@test "so does one that changes its root and its user" {
    mkdir jail
    confine r.json chroot fork
    [ "$(names r.json)" = "child 段階" ]
}

@test "so does one that reuses the descriptor, and its own file is left alone" {
    confine r.json close reuse
    [ -z "$output" ]
    [[ $stderr == *sandbox* ]] && grep -q '^NoNewPrivs:.1' /proc/self/status && skip "already in a sandbox"
    [ "$(names r.json*)" = 段階 ]
}

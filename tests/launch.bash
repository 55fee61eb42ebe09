# What the launcher's tests share.
setup_file() {
    build act.c
    # A sanitizer would add to the memory that it is told to hold.
    CFLAGS=-O1 build subject.c -Wl,--as-needed
    build terminal.c
}

# Lets go whatever a test left waiting.
teardown() {
    touch go
}

needs_linux() {
    is_linux_build || skip "needs Linux's /proc"
}

# start COMMAND...: in the background, as a session of its own, with its id in $pid.
start() {
    subject lead "$@" >out 2>err 3>&- &
    pid=$!
}

# finish: waits for that command, and sets $status.
# shellcheck disable=SC2034
finish() {
    status=0
    wait "$pid" || status=$?
}

# has_ended PID
has_ended() {
    ! ps -o stat= -p "$1" | grep -qv Z
}

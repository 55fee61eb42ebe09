#!/usr/bin/env bats
# Signals, job control and time-outs.
# shellcheck disable=SC2016,SC2154
load helper
load launch

# once SIGNAL - | '' COMMAND...: sends the signal to the group, or to the first process alone.
once() {
    local signal=$1 group=$2
    shift 2
    rm -f ready r.json
    start "$@" subject count "$(kill -l "$signal")"
    eventually test -e ready
    kill -s "$signal" -- "$group$pid"
    # This is passed on after the other, so the count is complete.
    kill -USR2 "$pid"
    finish
    echo "$signal $group $*: $(cat out)"
    [ "$(tail -n 1 out)" = 'got 1' ]
    holds r.json 'run.exit_code == 0'
}

@test "a signal reaches the command once, whether sent to stepwatch or to its group" {
    for signal in INT TERM HUP QUIT; do
        once "$signal" '' stepwatch -o r.json
        once "$signal" - stepwatch -o r.json
    done
}

@test "also through an inner stepwatch, a region and --step-on" {
    for group in '' -; do
        once TERM "$group" stepwatch -o r.json stepwatch --step-on x stepwatch region a --
    done
}

@test "a signal that the command sends to its parent comes back to it" {
    run -143 subject lead stepwatch -o r.json sh -c 'kill $PPID; exec sleep 60'
    holds r.json 'run.signal == 15'
}

@test "after SIGTERM the report is written, and shows where the program was" {
    start stepwatch -o r.json act begin a system 'touch ready' sleep 60000
    eventually test -e ready
    kill "$pid"
    finish
    [ "$status" -eq 143 ]
    holds r.json 'run.signal == 15 and region("a").unfinished == 1'
}

@test "a report that nobody reads does not make stepwatch deaf to signals" {
    [[ $CFLAGS != *-fsanitize=thread* ]] || skip "TSan holds signals back during open()"
    mkfifo unread
    start stepwatch -o r.json -o unread true
    eventually test -e r.json
    kill "$pid"
    finish
    [ "$status" -gt 128 ]
}

@test "ignored and blocked signals stay so, and no others become so" {
    diff <(subject odd subject signals) <(subject odd stepwatch -o r.json subject signals)
    holds r.json 'run.exit_code == 0'
    diff <(subject signals) <(stepwatch --step-on x stepwatch region a -- subject signals)
}

@test "under nohup a hang-up ends neither" {
    start nohup stepwatch -o r.json subject burn 0 ready go
    eventually test -e ready
    kill -HUP -- "-$pid"
    touch go
    finish
    holds r.json 'run.exit_code == 0'
}

@test "closed standard streams stay closed, and no descriptor is added" {
    for closing in '<&-' '>&-' '2>&-' '<&- >&- 2>&-' ''; do
        eval "subject descriptors untimed $closing"
        for options in '' '-o r.json' '--step-on x'; do
            eval "stepwatch $options subject descriptors timed $closing"
            cmp untimed timed
        done
    done
}

@test "Ctrl-C reaches the command once" {
    terminal type $'sh -c \'echo $$ >pid; exec stepwatch subject count 2\'\n' see counting \
        type $'\003' see ^C type $'\032' see Stopped type $'kill -USR2 $(cat pid); fg\n' \
        see 'got 1' see 'peak memory'
}

@test "Ctrl-C stops a shell loop, and the report is written" {
    echo 'for i in 1 2; do stepwatch -o r.json sh -c "echo began $i; exec sleep 60"; done' >loop
    terminal type $'bash loop\n' see 'began 1' pause 100 type $'\003' see 'ready> ' \
        type $'echo status $?\n' see 'status 130' >shown
    run ! grep 'began 2' shown
    eventually test -e r.json
    holds r.json 'run.signal == 2'
}

@test "Ctrl-Z, bg and fg work, also when the command needs the terminal" {
    echo 'echo began; read -r line; echo "read $line"' >ask
    terminal type $'set -b; stepwatch sh ask\n' see began type $'\032' see Stopped \
        type $'echo status $?\n' see 'status 148' type $'bg\n' see Stopped \
        type $'fg\n' see 'sh ask' type $'word\n' see 'read word' see 'peak memory'
}

@test "an immediate fg is never followed by a second stop" {
    steps=(type $'stepwatch sed "s/^/read /"\nfirst\n' see 'read first')
    for round in {1..15}; do
        steps+=(type $'\032' see Stopped type $'fg\n' see 'stepwatch sed' type "$round"$'\n'
            see "read $round" pause 30)
    done
    terminal "${steps[@]}" type $'\004' see wall >shown
    [ "$(grep -c Stopped shown)" -eq 15 ]
}

@test "a full-screen program tidies up before the shell is back, and gets raw keys and its size" {
    cat >screen <<'END'
trap 'sleep 0.2; echo tidied; trap - TSTP; kill -TSTP $$; echo resumed; back=1' TSTP
echo "size $(stty size)"
until [ "$back" ]; do read -rt 0.05; done
stty raw -echo
echo keys
head -c 1 | od -An -to1
stty sane
END
    terminal type $'stepwatch bash screen\n' see 'size 30 100' type $'\032' see tidied see Stopped \
        type $'fg\n' see resumed see keys type $'\003' see 003 see 'peak memory'
}

@test "a command that ignores Ctrl-Z is not stopped by it" {
    echo 'trap "" TSTP; echo began; read -r line; echo "read $line"' >ask
    terminal type $'stepwatch sh ask\n' see began type $'\032' see ^Z type $'word\n' \
        see 'read word' see 'peak memory' >shown
    run ! grep Stopped shown
}

@test "a command that is stopped and continued by itself takes stepwatch along" {
    start stepwatch -o r.json sh -c 'echo $$ >command; kill -STOP $$'
    is_stopped() { ps -o stat= -p "$pid" | grep -q T; }
    eventually is_stopped
    kill -CONT "$(cat command)"
    finish
    holds r.json 'run.exit_code == 0'
}

@test "when the terminal hangs up the report is still written" {
    terminal type $'stepwatch -o r.json subject count 2\n' see counting
    eventually test -e r.json
    holds r.json 'run.signal == 1'
}

@test "a command that ends in time keeps its status" {
    run -3 stepwatch --timeout 5m -o r.json sh -c 'exit 3'
    holds r.json 'run.timed_out | not'
    run -125 stepwatch --timeout soon true
    contains "$output" --timeout
}

# Tries ever longer limits, until the command has had the time to make the file "ready".
time_out() {
    for limit in 0.3 1.5 8 30; do
        run -124 subject lead stepwatch --timeout "$limit" -o r.json -o r.txt "$@"
        [ ! -e ready ] || return 0
    done
    return 1
}

@test "a time-out is polite first, and names the open regions even if they are then ended" {
    time_out --kill-after 60 sh -c 'trap "stepwatch end b; touch asked; exit 0" TERM
        stepwatch step a; stepwatch begin b; touch ready; while :; do sleep 1; done'
    [ -e asked ]
    holds r.json 'run.timed_out and run.wall_ns >= 3e8 and region("a").unfinished == 1'
    holds r.json '[note("open_at_timeout")[].subject] == ["a/b"]'
    grep -q 'timed out' r.txt
}

@test "then it uses force on the whole tree" {
    time_out --kill-after 200ms sh -c 'rm -f pids
        (trap "" TERM; sleep 60 & echo $! >>pids)
        (trap "" TERM; exec act begin stuck system "touch ready" sleep 60000) & echo $! >>pids
        wait'
    while read -r each; do has_ended "$each"; done <pids
    holds r.json 'region("stuck").unfinished == 1 and note("still_running") == []'
}

@test "it reaches a daemon in a session of its own" {
    needs_linux
    time_out sh -c '(subject lead sh -c "echo \$\$ >pid; touch ready; exec sleep 60" &); sleep 60'
    has_ended "$(cat pid)"
}

@test "and a command that has stopped" {
    time_out sh -c 'touch ready; kill -STOP $$'
    holds r.json 'run.timed_out'
}

@test "a command with a time-out can read from the terminal" {
    terminal type $'stepwatch --timeout 5m sed "s/^/read /;q"\nword\n' see 'read word' see wall
}

@test "SIGUSR1 prints a report so far, and does not reach the command" {
    start stepwatch -o r.json sh -c 'stepwatch step a
        exec act call done begin b system "subject burn 0 ready go" end b'
    eventually test -e ready
    kill -USR1 "$pid"
    eventually grep -q 'still running' err
    grep -q '└─ b .* 1 open' err
    touch go
    finish
    holds r.json 'run.exit_code == 0 and paths == ["a", "a/done", "a/b"]'
    holds r.json 'all(run.regions[]; .count == 1 and .unfinished == 0)'
}

@test "--live shows what is open, and gives the terminal back at Ctrl-Z and at the end" {
    echo 'stepwatch step one; read -r _; stepwatch step two; stepwatch begin in; read -r _' >ask
    terminal type $'stepwatch --live sh ask\n' see 'now in one' type $'\n' see 'now in two > in' \
        type $'\032' see $'\033[J' see Stopped type $'fg\n' see 'now in two' type $'\n' \
        see $'\033[r' see '1 unfinished' see 'ready> '
    run stepwatch --live sleep 0.3
    [[ $output != *$'\033'* ]]
}

@test "--live leaves the command's output whole" {
    needs tmux
    cat >session <<'END'
stepwatch --live sh -c 'for i in $(seq 40); do echo "line $i"; [ $((i % 10)) != 0 ] ||
    { stepwatch step "s$i"; sleep 0.2; }; done; printf part; subject burn 0 ready go; echo ial'
echo over; exec sleep 60
END
    shows() { tmux -S socket capture-pane -p -S - >screen && grep -q "$1" screen; }
    tmux -u -S socket -f /dev/null new-session -d -x 50 -y 24 'sh session' 3>&-
    eventually shows 'now in s40'
    # What does not fit is left out, and no figure is cut.
    grep -Eq '^  wall .*(s|%)$' screen
    grep -Eq '^  s10 .*[0-9]( m?s)?$' screen
    touch go
    eventually shows '^over'
    tmux -S socket kill-server
    diff <(head -n 41 screen) <(seq -f 'line %g' 40 && echo partial)
    [ "$(grep -c '^  wall ' screen)" -eq 1 ]
}

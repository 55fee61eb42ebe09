#!/usr/bin/env bats
# Running a command, and where its report goes.
load helper

@test "the report goes to standard error and the command's output is untouched" {
    run --separate-stderr stepwatch -- echo hello
    [ "$status" -eq 0 ]
    [ "$output" = hello ]
    [[ $stderr =~ ^"echo hello"$'\n'"  wall ".*"user ".*"system ".*"cpu ".*"peak memory " ]]
}

@test "input, descriptors and arguments pass through untouched" {
    probe='cat; cat <&7; printf "%s|" "$@"; ls /dev/fd/'
    echo seven >seven
    sh -c "$probe" sh $'\xff' '' -o '*' <<<input 7<seven >plain
    stepwatch -o r.json -- sh -c "$probe" sh $'\xff' '' -o '*' <<<input 7<seven >timed
    cmp plain timed
    holds r.json '.results[0].command[4:] == ["\ufffdFF", "", "-o", "*"]'
}

@test "the exit status is the command's" {
    run -42 stepwatch -o r.json -o - sh -c 'exit 42'
    contains "$output" "exit status 42"
    holds r.json 'run | .exit_code == 42 and .signal == null'
    run -137 stepwatch -o r.json -o - sh -c 'kill -9 $$'
    contains "$output" "killed by signal 9 (SIGKILL)"
    holds r.json 'run | .exit_code == null and .signal == 9'
}

@test "a command that cannot run gives 126 or 127, and no report" {
    touch plain
    run -126 stepwatch -o r.json ./plain
    contains "$output" "Permission denied"
    run -127 stepwatch -o r.json ./missing
    [ ! -e r.json ]
    run -127 stepwatch -- clocks
}

@test "mistakes get 125 and a suggestion" {
    run -125 stepwatch
    run -125 stepwatch --outptu r.json true
    contains "$output" "did you mean --output?"
    run -125 stepwatch --as yaml true
    contains "$output" "text, json"
    run -125 stepwatch -o
    contains "$output" "needs a value"
    run -127 stepwatch clcoks
    contains "$output" "stepwatch clocks"
    run -127 stepwatch 'ls | wc -l'
    contains "$output" "write sh -c 'ls | wc -l'"
    run -127 stepwatch FOO=1 ls
    contains "$output" "write env FOO=1 COMMAND"
}

@test "wall, CPU time and memory are the command's" {
    stepwatch -o r.json sleep 0.2
    holds r.json 'run | .wall_ns >= 200000000 and .user_ns + .system_ns < 100000000'
    stepwatch -o r.json dd if=/dev/zero of=/dev/null bs=64M count=4
    holds r.json 'run | .max_rss_bytes > 67108864 and .max_rss_bytes < 90000000 and .user_ns + .system_ns > 0'
}

@test "the ending picks the format, --as overrides it, and placeholders are filled in" {
    run --separate-stderr stepwatch -o a.JSON -o b.log -o 'c-{host}-{rank}-{pid}.json' true
    [ -z "$output$stderr" ]
    holds a.JSON '.stepwatch_report == 1'
    grep -q wall b.log
    holds "c-$(uname -n)-0-"[0-9]*.json 'run.exit_code == 0'
    stepwatch --as json -o - true >d
    holds d '.results[0].name == "true"'
}

@test "an unwritable -o is refused before the command starts" {
    for path in missing/r.json . ''; do
        run -125 stepwatch -o "$path" touch ran
        contains "$output" "cannot write $path"
    done
    [ ! -e ran ]
}

@test "a failed write prints the report to standard error and fails" {
    run -125 --separate-stderr stepwatch -o /dev/full true
    [[ $stderr =~ "No space left".*wall ]]
    mkdir gone
    run -125 --separate-stderr stepwatch -o gone/r.json rmdir gone
    contains "$stderr" '"stepwatch_report": 1'
}

@test "an existing report is replaced only by a complete one" {
    echo old >r.json
    chmod 640 r.json
    ln -s r.json link.json
    stepwatch -o link.json grep -q old r.json
    holds r.json 'run.exit_code == 0'
    [[ -L link.json && $(stat -c %a r.json) == 640 ]]

    echo old >r.json
    run -125 bash -c 'ulimit -f 1; exec stepwatch -o r.json true "$(seq 1000)"'
    [ "$(cat r.json)" = old ]
    [ "$(ls -A)" = $'link.json\nr.json' ]
}

@test "a pipe or a redirected stream gets the report in place" {
    mkfifo pipe
    cat pipe >through &
    stepwatch -o pipe true
    wait $!
    grep -q wall through
    stepwatch -o /dev/stdout echo first >both
    [[ $(cat both) =~ ^first.*wall ]]
}

@test "the run leaves no files behind, and they are private meanwhile" {
    build act.c
    mkdir tmp
    STEPWATCH_TMPDIR=tmp run stepwatch -o r.json act call a \
        system 'stat -c %a "$STEPWATCH_LEDGER" "$STEPWATCH_LEDGER"/*.ledger'
    [ "$output" = $'700\n600' ]
    [ -z "$(ls -A tmp)" ]
}

@test "colour appears only on a terminal, and not under NO_COLOR" {
    needs script
    [[ $(TERM=xterm NO_COLOR='' script -qec 'stepwatch true' /dev/null) == *$'\e[1m'* ]]
    [[ $(TERM=xterm NO_COLOR=1 script -qec 'stepwatch true' /dev/null) != *$'\e'* ]]
    [[ $(TERM=xterm stepwatch true 2>&1) != *$'\e'* ]]
}

@test "many writers can append at once, in every format" {
    build act.c
    calls=$(seq -f 'call region%g' 100)
    # shellcheck disable=SC2086
    seq 60 | xargs -P12 -I@ stepwatch -a -o a.json -o a.csv -o a.txt -o a.folded act $calls
    [ "$(jq -s 'map(.results[0].runs[0].regions | length) | [length, unique]' -c a.json)" = '[60,[100]]' ]
    [ "$(grep -c wall_ns a.csv)" -eq 1 ]
    [ "$(awk -F, '{print NF}' a.csv | sort -u | wc -l)" -eq 1 ]
    [ "$(grep -c ',region100,' a.csv)" -eq 60 ]
    [ "$(grep -c '^  wall ' a.txt)" -eq 60 ]
    seq 40 | xargs -P12 -I@ stepwatch -a --as csv -o - true >>shared.csv
    [ "$(grep -c wall_ns shared.csv) $(wc -l <shared.csv)" = "1 41" ]
}

@test "an append that fails leaves the file as it was" {
    for file in a.json a.csv a.txt; do
        stepwatch -a -o $file true
        # The limit, in KiB, then falls 24 bytes into the next report.
        size=$(wc -c <$file)
        limit=$((size / 1024 + 2))
        head -c $((limit * 1024 - 24 - size)) /dev/zero | tr '\0' '\n' >>$file
        cp $file before
        run -125 bash -c "ulimit -f $limit; exec stepwatch -a -o $file true"
        contains "$output" "cannot write $file"
        cmp before $file
    done
}

@test "what a killed writer left of a report spoils no later append" {
    stepwatch -a -o first.json -o first.csv true
    cp first.json whole.json
    cp first.csv whole.csv
    stepwatch -a -o whole.json -o whole.csv true $'a "},\nb'
    for ((size = $(wc -c <first.json) + 1; size < $(wc -c <whole.json) - 1; size += 11)); do
        head -c $size whole.json >cut.json
        stepwatch -a -o cut.json echo
        [ "$(jq -sr 'map(.results[0].name) | join(" ")' cut.json)" = "true echo" ]
    done
    for lost in 25 $(($(wc -c <whole.csv) - $(wc -c <first.csv) - 12)); do
        head -c -"$lost" whole.csv >cut.csv
        run -0 stepwatch -a -o cut.csv echo
        contains "$output" "incomplete row"
        head -n -1 cut.csv | cmp - first.csv
    done
}

@test "a whole report or row that only lacks its newline is kept" {
    stepwatch -o a.json -o a.csv true
    truncate -s -1 a.json a.csv
    stepwatch -a -o a.json -o a.csv true
    [ "$(jq -s length a.json) $(wc -l <a.csv)" = "2 3" ]
}

# The cases of tests/cross-windows. act is tests/programs/act_windows.c.
# shellcheck disable=SC2016,SC2094,SC2154 # jq has variables, cmp only reads, the caller sets ours

stepwatch() {
    wine stepwatch.exe "$@"
}

# exits STATUS COMMAND...
exits() {
    local wanted=$1 got=0
    shift
    "$@" || got=$?
    [ "$got" -eq "$wanted" ]
}

# holds CONDITION [FILE]: of the first run, with its regions by their paths in $region.
holds() {
    jq -e '.results[0].runs[0] | (.regions // [] | INDEX(.path | join("/"))) as $region | '"$1" \
        "${2:-run.json}" || { cat "${2:-run.json}" && false; }
}

# refuses TEXT ARGUMENT...: with that in its message, and without running anything.
refuses() {
    local text=$1
    shift
    exits 125 stepwatch "$@" 2>errors
    grep -F -e "$text" errors
    [ ! -e ran ]
}

# batch FILE: writes standard input there, as a batch file.
batch() {
    { echo @echo off && cat; } | sed 's/$/\r/' >"$1"
}

main_job() {
    exits 9 stepwatch -o run.json -o - -- "$1" begin outer threads worker \
        start "$1 call child begin doomed touch ready sleep 600000" await ready slay 0 \
        run "$1 many 3000" begin nap sleep 300 end nap begin hung kill 9
    holds '.clock == "windows" and .exit_code == 9 and .signal == null and .notes == null
        and $region.worker.count == 8000 and $region.child.count == 1
        and $region.last.count == 8 and $region.last.unfinished == 0
        and $region.doomed.unfinished == 1 and $region["outer/hung"].unfinished == 1
        and ([.regions[] | select(.path[0] | startswith("region "))] | length) == 3000
        and $region["outer/nap"].total_ns >= 299000000 and $region.outer.total_ns <= .wall_ns
        and $region["outer/nap"].total_ns <= $region.outer.total_ns
        and (.started_us / 1e6 - now | fabs) < 600'
    rmdir temp
}

test_the_main_job_with_the_DLL() {
    main_job act
}

test_the_main_job_with_the_static_library() {
    main_job act-static
}

test_times_agree_with_the_clock_of_the_build_machine() {
    "$native" -o outer.json -- wine stepwatch.exe -o run.json -- act begin nap sleep 1000 end nap
    holds "\$region.nap.total_ns >= 999000000 and \$region.nap.total_ns <= .wall_ns
        and .wall_ns <= $(jq '.results[0].runs[0].wall_ns' outer.json)"
}

test_figures_that_wine_does_not_count_are_absent() {
    stepwatch -o run.json -o run.txt -- act run 'act flood 200' >/dev/null
    holds '[.user_ns, .system_ns, .max_rss_bytes, .tree_memory_bytes, .minor_faults] | all(. == null)'
    exits 1 grep -e user -e memory run.txt
    [ "$(stepwatch -o - -f '%U %S %P %M %R %W %{user} %Z %x' act)" = '? ? ?% ? ? ? ? 4096 0' ]
}

test_regions_keep_the_last_error() {
    stepwatch -o run.json -- act error 3000
    holds '$region["region 2999"].count == 1'
    STEPWATCH_OUTPUT=own.json wine act-static.exe error 3000
    STEPWATCH_LEDGER=nowhere wine act.exe error 1
}

test_a_time_out_ends_the_whole_tree() {
    # The script starts over with more time, should the machine be too busy for the child to start.
    for limit in 1s 5s 60s; do
        exits 124 stepwatch --timeout $limit -o run.json -- act begin stuck \
            start 'act touch ready await go touch survived' sleep 600000
        [ ! -e ready ] || break
    done
    holds '.timed_out and .exit_code == null and $region.stuck.unfinished == 1
        and .notes == [.notes[0]] and .notes[0].kind == "open_at_timeout"'
    touch go
    stepwatch -- act sleep 200
    [ ! -e survived ]
    rmdir temp
}

test_what_is_left_running_is_named_and_spared() {
    stepwatch -o run.json -- act start 'act begin left touch ready await go touch survived' await ready
    holds '$region.left.unfinished == 1 and .notes[0].kind == "still_running"
        and .notes[0].subject == "act.exe"'
    wine act.exe touch go await survived
}

test_a_killed_stepwatch_spares_its_command_and_is_cleared_up_after() {
    wine act.exe start 'stepwatch -- act touch ready await go touch survived' await ready \
        run 'stepwatch -- act'
    [ "$(find temp -mindepth 1 -maxdepth 1 | wc -l)" -eq 1 ]
    wine act.exe touch go await survived
    rm ready go survived
    wine act.exe start 'stepwatch -- act touch ready await go touch survived' await ready slay 0 \
        touch go await survived
    stepwatch -- act
    [ -n "$(ls temp)" ]
    stepwatch report --recover -o r.json
    holds 'any(.notes[]; .kind == "recovered")' r.json
    [ -z "$(ls temp)" ]
}

test_arguments_arrive_as_they_were() {
    local word words=()
    # shellcheck disable=SC1003
    for word in '' ' ' 'a b' '"' 'a"b c' '\' 'a b\' 'a\\"b' '\\server\share' '*' '%PATH%' '&|<>^' \
        $'a\tb' 'ünï 日本語 🙂'; do
        words+=(say "$word")
        printf '[%s]\n' "$word"
    done >wanted
    stepwatch -o run.json -- act "${words[@]}" | cmp - wanted
    jq -r '.results[0].command[1:][] | select(. != "say") | "[\(.)]"' run.json | cmp - wanted
    stepwatch region name -- act "${words[@]}" | cmp - wanted
    wine act.exe run 'stepwatch -q  act  line "a"^b   "say" ""' >typed
    [ "$(head -n 1 typed)" = 'act line "a"^b   "say" ""' ]

    # Here they are taken apart and quoted anew.
    stepwatch bench -N -r 1 --output ./got \
        'act say "" say "a b\\" say a\"b say C:\dir\ say "a\\\"b c" say 日本語'
    # shellcheck disable=SC1003
    printf '[%s]\n' '' 'a b\' 'a"b' 'C:\dir\' 'a\"b c' 日本語 | cmp - got
}

test_names_and_paths_are_Unicode() {
    local place='Ünï 日本語.d'
    mkdir "$place" "$place/tëmp"
    cp ../prefix/bin/act-static.exe "$place/прог.exe"
    STEPWATCH_TMPDIR=$place/tëmp stepwatch -o "$place\\ré🙂.json" -- "$place/прог" call '段階🙂' \
        run 'stepwatch step é'
    holds '$region["段階🙂"].count == 1 and $region["é"].count == 1' "$place/ré🙂.json"
    stepwatch report "$place/ré🙂.json" | cmp - <("$native" report "$place/ré🙂.json")
    PMI_RANK=1 PMI_SIZE=2 stepwatch -o "$place\\out" -- act
    [ -s "$place/out.1" ]
    rmdir "$place/tëmp"
}

test_many_writers_append_and_take_one_name_at_once() {
    local i
    for i in 1 2 3 4 5 6; do
        stepwatch -a -o many.json -o many.csv act.exe call a &
        STEPWATCH_OUTPUT=name.json wine act.exe call "a$i" &
    done
    wait
    [ "$(jq -s '[.[].results[0].runs[0].regions[0].path] | unique | length' name.json*)" -eq 6 ]
    [ "$(grep -c wall_ns many.csv)" -eq 1 ]
    truncate -s -40 many.json
    stepwatch -a -o many.json act.exe call a
    [ "$(jq -s length many.json)" -eq 6 ]
}

test_a_program_writes_its_own_report() {
    local act
    for act in act.exe act-static.exe; do
        touch 段階
        STEPWATCH_OUTPUT=öwn.json wine $act threads worker step 段階
        holds '$region.worker.count == 8000 and $region["段階"].count == 1
            and $region["段階"].unfinished == 0 and .max_rss_bytes > 0' öwn.json
        jq -e '.results[0].command[4] == "段階"' öwn.json
    done
    STEPWATCH_OUTPUT=both.json wine act.exe run 'act call child' call parent
    holds '$region.child.count == 1' both.json
    holds '$region.parent.count == 1' both.json.~1~
    STEPWATCH_OUTPUT=- wine act.exe call shown 2>&1 | grep shown
}

test_a_batch_file_has_steps_and_regions() {
    batch 'my job.bat' <<'END'
stepwatch step first
act call inside say %1
stepwatch step second
stepwatch begin part
stepwatch region tool -- act call deep exit 5
>status echo %errorlevel%
stepwatch end part
stepwatch -o inner.json -- act call nested
exit /b 3
END
    exits 3 stepwatch -o run.json -- './my job' 'a b' >said
    [ "$(cat said status)" = $'[a b]\n5\r' ]
    holds '[.regions[].path | join("/")] == ["first", "first/inside", "second", "second/part",
        "second/part/tool", "second/part/tool/deep", "second/nested"]
        and all(.regions[]; .count == 1 and .unfinished == 0) and .notes == null'
    holds '[.regions[].path] == [["nested"]]' inner.json
    exits 5 stepwatch region alone -- act exit 5
    rmdir temp
}

test_regions_run_in_parallel() {
    local words=()
    for _ in {1..12}; do
        words+=(start 'stepwatch region job -- act call work')
    done
    stepwatch -o run.json -- act "${words[@]}" join all
    holds '$region.job.count == 12 and $region["job/work"].count == 12 and .notes == null'
}

test_a_ledger_that_cannot_be_removed_counts_once() {
    stepwatch -o run.json -- act start 'act call once touch ready sleep 600000' await ready \
        hold it slay 0 sleep 500
    holds '$region.once.count == 1 and .notes == null'
}

test_output_is_binary_clean() {
    printf 'a\r\nb\n\032\0\377' >bytes
    stepwatch -- act copy all <bytes 2>errors | cmp - bytes
    stepwatch -a -o log -- act
    stepwatch -a -o log -o NUL -- act
    [ "$(grep -c wall log)" -eq 2 ]
    stepwatch --help >help
    exits 1 grep $'\r' errors log help
}

test_every_format_is_as_on_the_build_machine() {
    local file format
    stepwatch -o run.json -o run.trace.json -- act begin a call b end a threads worker
    jq -e '[.traceEvents[] | select(.name == "worker")] | length == 8000' run.trace.json
    stepwatch -o run.json -- act begin a call 'b,"<c>' end a threads worker
    reopens run.json "$native"
    for file in run.json "$source_dir/tests/data/report-v1.json"; do
        for format in text json csv markdown html folded; do
            stepwatch report --as $format - <"$file" | cmp - <("$native" report --as $format "$file")
        done
    done
    "$native" -o there.json -- sleep 0.02
    reopens there.json wine stepwatch.exe
}

test_bench_and_compare() {
    stepwatch bench -r 3 --export-json old.json --output pipe 'act call a flood 200' \
        'act sleep 100' | grep 'act sleep 100'
    jq -e '.results | length == 2' old.json
    stepwatch bench -r 3 -o old.json -n job 'act call a'
    stepwatch bench -r 3 -o new.json -n job --prepare 'echo "a  b">>log' 'act call a sleep 100 && act call b'
    jq -e '.results[0] | .shell == "cmd" and (.runs | length == 3
        and all(.wall_ns >= 99000000 and (.regions | length) == 2))' new.json
    [ "$(sort -u log)" = $'"a  b"\r' ]
    stepwatch compare old.json new.json | cmp - <("$native" compare old.json new.json)
    exits 1 stepwatch bench 'act no such' 2>errors
    grep 'act: cannot no$' errors
    exits 1 stepwatch bench --check-output 'act say a' 'act say b' 2>errors
    grep 'differ, first in line 1' errors
    refuses 'does not give that figure' bench --metric cpu act 'act call a'
    rmdir temp
}

# script gives wine a terminal, and so its programs a console.
test_Ctrl_C_ends_a_benchmark_which_cleans_up() {
    script -qc "wine stepwatch.exe bench -c 'act touch cleaned' 'act press 600000'" /dev/null >shown
    grep interrupted shown
    [ -e cleaned ]
    script -qc 'wine stepwatch.exe -o run.json -- act begin open press 600000' /dev/null
    holds '$region.open.unfinished == 1'
    rmdir temp
}

test_faults_are_named() {
    exits 127 stepwatch -- no-such-program
    echo text >text.txt
    exits 126 stepwatch -- ./text.txt
    exits 5 stepwatch -o run.json -o run.txt -- act kill 0xc0000005
    grep 'exit status 0xC0000005' run.txt
    holds '.exit_code == 3221225477'
    refuses 'did you mean --timeout' --timeuot 1 act touch ran
    refuses 'No such file' -o no/such/file act touch ran
    refuses 'both an input and an output' report run.json -o '.\RUN.json'
    STEPWATCH_TMPDIR=nowhere refuses STEPWATCH_TMPDIR act touch ran
}

test_what_is_not_ported_is_refused() {
    refuses '--step-on is not available on Windows' --step-on x act touch ran
    refuses '--live is not available on Windows' --live act touch ran
    refuses '--kill-after is not available on Windows' --timeout 9 --kill-after 1 act touch ran
    stepwatch clocks >clocks
    grep '^ *windows' clocks
    [ "$(grep -c 'cannot time a GPU on Windows' clocks)" -eq 2 ]
    rmdir temp
}

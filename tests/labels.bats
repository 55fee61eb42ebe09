#!/usr/bin/env bats
# --label, a run's context, and which runs are pooled.
load helper
load saved

@test "labels are saved with a run, and with each run of a benchmark" {
    stepwatch --label commit=4f2a9c1 --label 'note=a=b, <c>' -o r.json -o r.txt -o r.csv -o r.md true
    holds r.json 'run.labels == {commit: "4f2a9c1", note: "a=b, <c>"}'
    contains "$(<r.txt)" "commit=4f2a9c1, note=a=b, <c>"
    contains "$(<r.md)" "commit=4f2a9c1"
    contains "$(head -1 r.csv)" label_commit,label_note
    stepwatch bench -r 2 --label commit=abc -o b.json true >/dev/null
    holds b.json '[.results[0].runs[].labels.commit] == ["abc", "abc"]'
}

@test "a label needs a key and a value, once" {
    refused "takes KEY=VALUE" --label commit true
    refused "takes KEY=VALUE" --label commit= true
    refused "takes KEY=VALUE" bench --label =x true
    refused "given twice" --label a=1 --label a=2 true
}

@test "the context has the machine, and of the environment only counts of threads" {
    OMP_NUM_THREADS=3,2 GOMAXPROCS=hunter2 TOKEN=hunter2 stepwatch -o r.json true
    holds r.json "run.context.cores == \"$(getconf _NPROCESSORS_ONLN)\" and run.load >= 0"
    holds r.json 'run.context | .OMP_NUM_THREADS == "3,2" and .GOMAXPROCS == "other"'
    run -1 grep hunter2 r.json
}

@test "the affinity is that which taskset shows" {
    needs taskset
    local list
    list=$(taskset -cp $$ | sed 's/.*: //')
    stepwatch -o all.json true
    holds all.json "run.context.usable_cores == \"$(env -u OMP_NUM_THREADS nproc)\""
    taskset -c "${list%%[,-]*}" stepwatch -o one.json true
    holds one.json "run.context | .affinity == \"${list%%[,-]*}\" and .usable_cores == \"1\""
}

@test "runs that differ in a label or their context are kept apart, and the report says in what" {
    for threads in 1 2 1 2; do OMP_NUM_THREADS=$threads stepwatch -a -o threads.json true; done
    for commit in a b a; do stepwatch -a --label commit=$commit -o commits.json true; done
    stepwatch report threads.json -o t.json -o t.txt -o t.md
    holds t.json '[.results[].runs | map(.context.OMP_NUM_THREADS)] == [["1", "1"], ["2", "2"]]'
    contains "$(<t.txt)" OMP_NUM_THREADS=2
    contains "$(<t.md)" THREADS=2
    stepwatch report commits.json -o c.json
    holds c.json '[.results[].runs | map(.labels.commit)] == [["a", "a"], ["b"]]'
    jq '.results |= [.[0] + {runs: [.[].runs[]]}]' c.json | stepwatch report - -o again.json
    holds again.json '[.results[].runs | map(.labels.commit)] == [["a", "a"], ["b"]]'
}

@test "runs on as many but other cores are pooled, with a note" {
    for cores in 0-1 2-3; do
        RUN=".context = {affinity: \"$cores\", usable_cores: \"2\"}" saved 10
    done | stepwatch report - -o r.json -o r.txt
    holds r.json '.results | length == 1'
    contains "$(<r.txt)" "the affinity differs"
}

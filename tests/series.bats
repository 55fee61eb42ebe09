#!/usr/bin/env bats
# compare of three or more points, and scans over a number.
load helper
load saved

# commits TEST_MS...: a run for each, labelled c1, c2 and so on, with 100 ms around its test.
commits() {
    jq -n '$ARGS.positional | to_entries[] | (.value | tonumber * 1e6) as $ns | {stepwatch_report: 1,
        results: [{name: "ci", runs: [{wall_ns: ($ns + 1e8), exit_code: 0, labels: {commit: "c\(.key + 1)"},
            regions: [{path: ["build"], count: 1, total_ns: 9e7}, {path: ["test"], count: 1, total_ns: $ns}]}]}]}' \
        --args "$@"
}

@test "a file of labelled runs has a column for each, and says where a figure stepped" {
    commits 34 35 33 136 136 137 >h.json
    stepwatch compare h.json -o c.txt -o c.md -o c.json -o c.csv -o c.html
    has_row "$(<c.txt)" "ci, at 6 points by commit
test ×4 since c4 (34.0 ms → 136 ms)
wall +76.1% since c4"
    has_row "$(<c.txt)" "median c1 c2 c3 c4 c5 c6"
    has_row "$(<c.txt)" "test 34.0 ms 35.0 ms 33.0 ms 136 ms 136 ms 137 ms ×4 since c4"
    contains "$(<c.md)" "| c1 | c2 | c3 | c4 | c5 | c6 |"
    contains "$(<c.html)" 'data-view="series">{"axis":"commit","unit":"time","points":["c1","c2",'
    contains "$(head -1 c.csv)" point_name
    stepwatch report c.json | cmp - c.txt
}

@test "noise and a stray point are no steps" {
    commits 100 104 97 300 101 96 103 99 102 >h.json
    run -0 stepwatch compare h.json
    [[ $output != *since* ]]
}

@test "three files are a series, and one without labels is refused" {
    for n in 1 2 3; do saved $((n == 3 ? 200 : 100)) >$n.json; done
    run -1 stepwatch compare --fail-if-slower 10 1.json 2.json 3.json
    has_row "$output" "median 1.json 2.json 3.json"
    contains "$output" "wall ×2 since 3.json"
    refused "differ in a --label" compare 1.json
}

@test "the gate judges the last point against the spread of those before" {
    verdict() {
        commits "$@" >h.json
        stepwatch compare --fail-if-slower region:test=10 h.json
    }
    run -1 verdict 100 102 98 100 125
    [ "${lines[0]}" = "FAILED: test 100 ms → 125 ms (limit 10%)" ]
    run -0 verdict 100 102 98 93 105
    run -3 verdict 100 130 80 120 128
    run -1 verdict 100 102 300 99 101 130
    # A level that has lasted is the new normal, and an improvement is so at once.
    run -0 verdict 100 101 99 200 201 202
    run -1 verdict 200 201 199 100 200
}

@test "a newer file is judged against a history, past a point that failed" {
    commits 100 101 99 1 | jq 'if .results[0].runs[0].labels.commit == "c4" then .results[0].runs[0].exit_code = 2 else . end' >h.json
    commits 102 | jq 'del(.results[0].runs[0].labels)' >branch.json
    run -0 stepwatch compare --fail-if-slower 10 h.json branch.json
    has_row "$output" "wall 200 ms 201 ms 199 ms failed 202 ms"
    run -125 stepwatch compare --fail-if-slower 10 h.json
}

@test "a label that comes round again is followed apart, and two scans pair by label" {
    sized() { RUN=".labels = {commit: \"$1\", size: \"$2\"}" saved "$3"; }
    for commit in a b c; do sized $commit 1 100 && sized $commit 9 900; done >h.json
    run -0 stepwatch compare --fail-if-slower 5 h.json -o c.json
    holds c.json '[.checks[].baseline_value] == [1e8, 9e8]'
    { sized a 1 100 && sized a 9 900; } >old.json
    { sized b 9 900 && sized b 1 200; } >new.json
    run -1 stepwatch compare --fail-if-slower 5 old.json new.json
    contains "${lines[0]}" "wall 100 ms → 200 ms"
    contains "$output" "The runs differ in commit: a in the old report, b in the new."
}

@test "compare names a difference of context" {
    RUN='.context = {processor: "A", cores: "2"}' saved 100 >old.json
    RUN='.context = {processor: "B", cores: "2", OMP_NUM_THREADS: "4"}' saved 100 >new.json
    run -0 stepwatch compare old.json new.json
    contains "$output" "The runs differ in processor: A in the old report, B in the new."
    contains "$output" "differ in OMP_NUM_THREADS: none in the old report, 4 in the new."
    [[ $output != *cores* ]]
}

@test "a series over a number shows speed-up and efficiency, for the whole and each region" {
    for n in 1 4 2; do
        RUN=".context = {OMP_NUM_THREADS: \"$n\"}" saved $((200 + 800 / n)) serial=200 kernel=$((800 / n))
    done >scan.json
    run -0 stepwatch compare scan.json
    has_row "$output" "OMP_NUM_THREADS wall speed-up efficiency
1 1.00 s 1.00× 100%
2 600 ms 1.67× 83%
4 400 ms 2.50× 63%"
    has_row "$output" "kernel 800 ms 2.00× 100% 4.00× 100%
serial 200 ms 1.00× 50% 1.00× 25%"
    sed 's/"context"/"labels"/; s/OMP_NUM_THREADS/build/' scan.json >builds.json
    run -0 stepwatch compare builds.json
    [[ $output != *efficiency* ]]
}

@test "so does a benchmark's parameter, if it is a number" {
    run -0 stepwatch bench -r 2 -L n 1,2 -L word a,b -o r.json 'true {n} {word}'
    [ "$(grep -c '^Scaling with n, ' <<<"$output")" -eq 2 ]
    [[ $output != *"Scaling with word"* ]]
    jq '.results[] |= (.parameters.n as $n | .runs[].wall_ns = 6e8 / ($n | tonumber + 1))' r.json >known.json
    contains "$(stepwatch report --as markdown known.json)" "| 2 | 200 ms | 1.50× | 75% |"
}

@test "a label stays text in a heading" {
    for n in 1 2 3; do RUN=".labels = {commit: \"<b>\\u001b|$n\"}" saved 100; done >h.json
    stepwatch compare h.json -o c.txt -o c.html -o c.md
    run -1 grep -e $'\e' c.txt c.md
    run -1 grep '<b>.*|' c.html
}

@test "a busy machine makes no step" {
    commits 100 101 99 300 301 | jq '.results[0].runs[0] |= (.activity.core_wait_ns = (if .wall_ns > 3e8 then 2e8 else 0 end))' >h.json
    run -0 stepwatch compare h.json
    has_row "$output" "wall 200 ms 201 ms 199 ms 200 ms 201 ms"
    [[ $output != *"wall +"*since* && $output != *"wall ×"*since* ]]
    contains "$output" "Time lost to other work is left out"
}

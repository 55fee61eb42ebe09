#!/usr/bin/env bats
# stepwatch report: reading, refusing, filtering.
load helper
load saved

setup_file() {
    build act.c
}

FULL=$SOURCE_DIR/tests/data/report-v1.json

tree() {
    saved 1000 load=100 solve=800 solve/fft=300 solve/fft/load=50 solve/update=400 fft=5 >t.json
}

# paths_with OPTION...: the paths in t.json that these options leave, in order.
paths_with() {
    stepwatch report --as json "$@" t.json >out.json
    jq -r '[.results[0].runs[0].regions[].path | join("/")] | join(" ")' out.json
}

@test "a saved run shows as it did, and JSON to JSON changes no byte" {
    stepwatch -o r.json -o r.txt -o r.trace.json act begin a call $'b\xff\e[1m\n' work B end a \
        end stray threads t begin open raise 9 || true
    stepwatch report r.json -o again.txt -o again.json -o again.trace.json
    cmp r.txt again.txt
    cmp r.json again.json
    cmp r.trace.json again.trace.json
    stepwatch report - <r.json | cmp - r.txt
}

@test "a saved benchmark shows as it did" {
    stepwatch bench --runs 12 -o b.json -o b.txt 'act call a' 'act call b' >/dev/null
    stepwatch report b.json -o again.txt -o again.json
    cmp b.txt again.txt
    cmp b.json again.json
}

@test "the version 1 report with every field opens whole, in every format" {
    stepwatch report "$FULL" -o out.json -o out.txt -o out.csv -o out.md -o out.html -o out.folded \
        -o out.trace.json
    jq -e --slurpfile out out.json '. as $in | all(paths(type != "object" and type != "array");
        . as $path | ($in | getpath($path)) == ($out[0] | getpath($path)))' "$FULL"
}

@test "a report reads the same after jq, an editor or Windows" {
    stepwatch report --as json "$FULL" >clean.json
    jq -S . "$FULL" >sorted.json
    jq -c '(.. | objects | select(has("n") | not)).unknown = [{"x": 1.5}]' "$FULL" >unknown.json
    jq '.results[1].runs[0].user_ns = null' "$FULL" >null.json
    jq -s . "$FULL" >array.json
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$FULL"; } >windows.json
    sed 's/: 2000000000,/: 2e9,/; s/: 3000000000,/: 3.0E+9,/; s/"count": 1,/"count": 1.0,/' "$FULL" >real.json
    for name in sorted unknown null array windows real; do
        stepwatch report --as json $name.json | cmp - clean.json
    done
}

@test "children may come before their parents, and self times may be left out" {
    saved 100 a/b=30 c=5 a=50 >t.json
    [ "$(paths_with)" = "a a/b c" ]
    holds out.json 'region("a").self_ns == 20e6'
}

@test "whole numbers past 2^53 stay exact" {
    saved 1 | sed 's/1048576/9007199254740993/' >r.json
    contains "$(stepwatch report --as json r.json)" 9007199254740993
}

@test "runs that -a appended are repeated runs of their commands" {
    stepwatch -a -o r.json act call a
    stepwatch -a -o r.json true
    stepwatch -a -o r.json act call a
    stepwatch report r.json -o all.json -o all.txt
    holds all.json '[.results[] | [.name, (.runs | length)]] == [["act call a", 2], ["true", 1]]'
    contains "$(<all.txt)" "2 runs"
}

@test "merged reports keep each run's host and date" {
    REPORT='.host = "a" | .date = "monday"' saved 1 >a.json
    REPORT='.host = "b" | .date = "monday"' saved 2 >b.json
    saved 3 >c.json
    stepwatch report a.json b.json c.json -o all.json
    holds all.json '[.host, .date, (.results[0].runs[] | .host, .date)] ==
        ["a", "monday", null, null, "b", null, "", ""]'
}

@test "hyperfine's report gives what was measured, and no more" {
    stepwatch report "$SOURCE_DIR/tests/data/hyperfine.json" -o h.json -o h.txt
    holds h.json '[.results[0].runs[].wall_ns] == [200e6, 201e6, 202e6, 203e6, 204e6, 205e6]'
    holds h.json '.results[0] | .name == "work 2" and .parameters.n == "2" and .mean_user_ns == 150e6'
    holds h.json 'run.user_ns == null and .results[0].runs[5].failure_ignored'
    holds h.json 'run.max_rss_bytes == 9e6 and .results[1].runs[0].max_rss_bytes == null'
    holds h.json '.comparisons[0] | .baseline == 1 and .verdict == "slower" and .method == "unpaired"'
    contains "$(<h.txt)" "user 150 ms"
    stepwatch report h.json | cmp - h.txt
}

@test "a file from hyperfine itself opens" {
    needs hyperfine
    hyperfine -N --runs 3 --export-json h.json true >/dev/null 2>&1
    stepwatch report h.json -o out.json
    jq -e --slurpfile h h.json '[.results[0].runs[].wall_ns] == [$h[0].results[0].times[] * 1e9 | round]' out.json
}

@test "a truncated report is refused, wherever it was cut" {
    size=$(wc -c <"$FULL")
    for ((length = 1; length < size - 1; length += 97)); do
        head -c $length "$FULL" >cut.json
        refused "truncated" report cut.json
        contains "$(<refused.err)" "cut.json: line $(($(wc -l <cut.json) + 1)), column"
    done
}

@test "what is no report is refused with its name and the cause" {
    : >empty.json
    refused "empty.json: the file is empty" report empty.json
    stepwatch -o r.txt -o r.trace.json true
    refused "r.txt: line 1, column 1: this is not JSON" report r.txt
    refused "r.trace.json is a timeline" report r.trace.json
    echo '{"results": [{"name": 1}]}' >other.json
    refused "other.json is not a report of stepwatch or hyperfine" report other.json
    printf '\xff\xfe{\0}\0' >wide.json
    refused "wide.json: the file is UTF-16" report wide.json
    printf '{"a": 1,\n "a": 2}' >twice.json
    refused "twice.json: line 2, column 4: duplicate" report twice.json
    refused "cannot read missing.json: No such file" report missing.json
    refused "cannot read .: Is a directory" report .
    refused "no report to read" report
}

@test "a newer or inconsistent report is refused with the place" {
    while IFS='#' read -r change message; do
        jq "def run: .results[0].runs[0]; $change" "$FULL" >bad.json
        refused "bad.json: $message" report bad.json
    done <<'END'
.stepwatch_report = 2 | .results = 0#.stepwatch_report is 2, so a newer stepwatch wrote this
.results = []#.results is empty
del(.results[1].runs)#.results[1].runs is missing
run.wall_ns = -1#.results[0].runs[0].wall_ns should be a whole number
run.wall_ns = 0.5#.results[0].runs[0].wall_ns should be a whole number
run.wall_ns = "1"#.results[0].runs[0].wall_ns should be a whole number
run.wall_ns = 1e30#.results[0].runs[0].wall_ns should be a whole number
run.rank = 3#.results[0].runs[0] is inconsistent: rank must be below ranks
run.ranks = 4#.results[0].runs[1] is inconsistent
run.regions = {}#.results[0].runs[0].regions should be an array
run.regions[1].path = []#.results[0].runs[0].regions[1].path should have at least one name
run.regions[1].path = ["load"]#.results[0].runs[0].regions[1] has the same path as regions[0]
del(run.regions[1])#.results[0].runs[0].regions[1] is inside "solve", which is not among
del(run.regions[2].count)#.results[0].runs[0].regions[2].count is missing
run.regions[0].self_ns += 1#.results[0].runs[0].regions[0] is inconsistent: self_ns
run.regions[0].unfinished = 2#.results[0].runs[0].regions[0] is inconsistent: unfinished
run.regions[0].min_ns += 1#.results[0].runs[0].regions[0] is inconsistent: min_ns
run.regions[0].histogram = [[1]]#.results[0].runs[0].regions[0].histogram[0] should be a time and a count
run.events[1][0] = 4#.results[0].runs[0].events[1] is of region 4
.comparisons[1].candidate = 2#.comparisons[1].candidate is 2, but there is no results[2]
.comparisons[0].verdict = "nice"#.comparisons[0].verdict has the unknown value "nice"
END
}

@test "a fault in an appended report says which" {
    { saved 1 | jq -c . && RUN='.pid = true' saved 1; } >r.json
    refused "r.json: in the report at line 2, column 1: .results[0].runs[0].pid should" report r.json
}

@test "a file past the limit is refused unread" {
    truncate -s 1025M huge.json || skip "no sparse files"
    refused "huge.json is larger than 1024 MiB" report huge.json
}

# shellcheck disable=SC2094
@test "an input is never overwritten, and a bad input leaves the output alone" {
    saved 1 >r.json
    cp r.json kept.json
    ln r.json hard.txt
    ln -s r.json soft.html
    for name in r.json ./r.json hard.txt soft.html; do
        refused "r.json is both an input and an output" report kept.json r.json -o $name
        refused "r.json is both an input and an output" compare kept.json r.json -o $name
    done
    refused "both an input and an output" report - -o r.json <r.json
    run -125 bash -c 'stepwatch report r.json >>r.json'
    refused "cannot read" report missing.json -o r.json
    cmp r.json kept.json
}

@test "--path keeps what is inside and what is on the way" {
    tree
    [ "$(paths_with --path solve/fft)" = "solve solve/fft solve/fft/load" ]
    holds out.json 'region("solve").self_ns == 100e6 and (note("filtered") | length) == 1'
    [ "$(paths_with --path load)" = "load solve solve/fft solve/fft/load" ]
    [ "$(paths_with --path /load --path /fft)" = "load fft" ]
    refused "no region has a path that ends in 'oad'" report --path oad t.json
}

@test "--depth and --min-share leave the figures as they were" {
    tree
    [ "$(paths_with --depth 1)" = "load solve fft" ]
    stepwatch report out.json -o again.json
    holds again.json 'region("solve").self_ns == 100e6'
    [ "$(paths_with --min-share 30)" = "solve solve/fft solve/update" ]
    [ "$(paths_with --min-share 10% --depth 1)" = "load solve" ]
}

@test "--sort orders siblings" {
    tree
    [ "$(paths_with --sort total)" = "solve solve/update solve/fft solve/fft/load load fft" ]
    [ "$(paths_with --sort self)" = "load solve solve/update solve/fft solve/fft/load fft" ]
    [ "$(paths_with --sort name)" = "fft load solve solve/fft solve/fft/load solve/update" ]
    RUN='.regions[1].count = 9 | .regions[2].count = 2' saved 9 a=1 b=2 c=3 >t.json
    [ "$(paths_with --sort calls)" = "b c a" ]
    [ "$(paths_with --sort mean)" = "c a b" ]
    [ "$(paths_with --sort p99)" = "c b a" ]
    refused "--sort takes one of" report --sort size t.json
}

@test "--flat adds up each name, and counts time inside itself once" {
    tree
    [ "$(paths_with --flat)" = "update fft load solve" ]
    holds out.json '[run.regions[].self_ns / 1e6] == [400, 255, 150, 100] and region("fft").count == 2'
    [ "$(paths_with --flat --path solve/fft)" = "fft load" ]
    saved 100 a=90 a/b=60 a/b/a=50 >t.json
    [ "$(paths_with --flat)" = "a b" ]
    holds out.json 'region("a") | .total_ns == 90e6 and .self_ns == 80e6'
}

@test "filters take the events and comparisons of what they drop" {
    stepwatch report --path fft "$FULL" -o out.json
    holds out.json 'run.events == [[1, 4711, 1, 400000000, 134217728, 1]]'
    holds out.json '[.comparisons[].metric] == ["wall"]'
}

@test "a folded frame keeps its width when regions inside it are filtered out" {
    tree
    run -0 stepwatch report --as folded --depth 1 t.json
    has_row "$output" "solve 800000000"
    run -0 stepwatch report --as folded --min-share 35 t.json
    has_row "$output" "solve 400000000"
    has_row "$output" "solve;update 400000000"
    run -0 stepwatch report --as folded --flat --min-share 6 t.json
    has_row "$output" "solve 100000000"
}

@test "a run that is given twice counts once" {
    stepwatch -o a.json act call a
    stepwatch -o b.json act call a
    stepwatch report a.json b.json -o both.json
    stepwatch report a.json b.json both.json -o out.json
    holds out.json '(.results[0].runs | length) == 2 and note("repeated_run")[0].count == 1'
    cat a.json a.json a.json a.json a.json a.json >old.json
    cat b.json b.json b.json b.json b.json b.json >new.json
    stepwatch compare old.json new.json -o change.json
    holds change.json '.comparisons[0] | .low == null and .verdict == "inconclusive"'
}

@test "a flat report is not merged with a tree" {
    tree
    stepwatch report --flat t.json -o flat.json
    refused "only some runs of 'app' were saved with --flat" report t.json flat.json
    refused "only some runs of 'app' were saved with --flat" report flat.json t.json
    stepwatch report --flat t.json flat.json -o out.json
    holds out.json '.results[0].runs | length == 2 and .[0].regions == .[1].regions'
}

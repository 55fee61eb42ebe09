#!/usr/bin/env bats
# stepwatch compare, on reports with known figures.
load helper
load saved

# repeated FILE WALL_MS...: a run for each, with a region of half that time.
repeated() {
    local ms
    for ms in "${@:2}"; do
        saved "$ms" "half=$((ms / 2))"
    done >"$1"
}

@test "totals and regions stand side by side, the largest change first" {
    saved 1000 load=100 solve=500 solve/fft=200 gone=50 steady=10 >old.json
    RUN='.max_rss_bytes *= 3' saved 1200 load=80 solve=800 solve/fft=200 fresh=60 steady=10 >new.json
    run -0 stepwatch compare old.json new.json
    has_row "$output" "wall 1.00 s 1.20 s +200 ms +20.0% grew"
    has_row "$output" "memory 1.00 MiB 3.00 MiB +2.00 MiB ×3.00 grew"
    has_row "$output" "solve 500 ms 800 ms +300 ms +60.0% grew
fresh 60.0 ms +60.0 ms appeared
gone 50.0 ms -50.0 ms vanished
load 100 ms 80.0 ms -20.0 ms -20.0% shrank"
    [[ $output != *steady* && $output != *differ:* ]]
    contains "$(stepwatch compare --all old.json new.json)" steady
}

@test "single runs claim no significance" {
    saved 100 a=50 >old.json
    saved 900 a=800 >new.json
    stepwatch compare old.json new.json -o c.json -o c.txt
    holds c.json 'all(.comparisons[]; .verdict == "inconclusive" and .low == null)'
    holds c.json '[.comparisons[] | [.metric, .ratio]] == [["wall", 9], ["cpu", 9], ["memory", 1], ["region:a", 16]]'
    contains "$(<c.txt)" "no change is claimed to be significant"
}

@test "repeated runs give an interval, and a warning about it" {
    repeated old.json 1000 1010 990 1004 996 1002 998
    repeated new.json 1200 1210 1190 1204 1196 1202 1198
    stepwatch compare old.json new.json -o c.json -o c.txt -o c.md
    holds c.json '.comparisons[0] | .verdict == "slower" and .ratio == 1.2 and .low > 1.1 and .high < 1.3'
    holds c.json '.comparisons[3] | .metric == "region:half" and .verdict == "slower"'
    contains "$(<c.txt)" "weaker evidence than 'stepwatch bench'"
    contains "$(<c.md)" "weaker evidence"
    stepwatch report c.json -o again.json -o again.txt -o again.md
    for ending in json txt md; do
        cmp c.$ending again.$ending
    done
    refused "c.json is a comparison already" compare c.json new.json
    refused "cannot be merged" report new.json c.json
}

@test "a different host, command or filter is pointed out, as plain text" {
    REPORT='.host = "north"' saved 100 a=1 a/b=1 | stepwatch report --depth 1 - -o old.json
    REPORT='.host = "so\u001buth" | .results[0] += {name: "app -x", command: ["app", "-x"]}' saved 100 >new.json
    run -0 stepwatch compare old.json new.json
    contains "$output" 'the old report is from north, the new one from so\x1Buth'
    contains "$output" "The commands differ: 'app' in the old report, 'app -x' in the new"
    contains "$output" "saved with a filter"
    [[ $output != *$'\e'* ]]
}

@test "results are paired by name" {
    named() { REPORT=".results[0].name = \"$1\"" saved "$2"; }
    { named a 100 && named b 200 && named c 1; } >old.json
    { named b 100 && named a 300; } >new.json
    stepwatch compare old.json new.json -o c.json -o c.txt
    holds c.json '[.comparisons[] | select(.metric == "wall") | [.baseline, .candidate, .ratio]] ==
        [[1, 3, 0.5], [0, 4, 3]]'
    contains "$(<c.txt)" "'c' is only in the old report"
    named z 1 >other.json
    refused "no command in common" compare old.json other.json
}

@test "hyperfine's reports compare" {
    jq '.results[].times[] *= 2' "$SOURCE_DIR/tests/data/hyperfine.json" >new.json
    run -1 stepwatch compare --fail-if-slower 50 "$SOURCE_DIR/tests/data/hyperfine.json" new.json
    has_row "$output" "wall 103 ms 205 ms"
}

@test "--fail-if-slower goes by the change where there is no interval" {
    saved 1000 a=100 a/b=50 >old.json
    RUN='.max_rss_bytes *= 2' saved 1100 a=90 a/b=80 >new.json
    run -1 stepwatch compare --fail-if-slower 9.9 old.json new.json
    contains "$output" "wall of 'app' is +10.0%, past the limit of 9.9%"
    run -0 stepwatch compare --fail-if-slower 10 old.json new.json
    run -0 stepwatch compare --fail-if-slower 0 new.json old.json
    run -1 stepwatch compare --fail-if-slower 50 --metric memory old.json new.json
    run -1 stepwatch compare --fail-if-slower 5 --metric cpu old.json new.json
    run -1 stepwatch compare --fail-if-slower 50 --metric region:a/b old.json new.json
    run -0 stepwatch compare --fail-if-slower 0 --metric region:a old.json new.json
}

@test "--fail-if-slower goes by the interval where there is one" {
    repeated old.json 1000 1010 990 1004 996 1002 998
    repeated new.json 1200 1210 1190 1204 1196 1202 1198
    repeated noisy.json 1200 600 1800 700 1700 1250 1150
    run -1 stepwatch compare --fail-if-slower 10 old.json new.json
    run -0 stepwatch compare --fail-if-slower 25 old.json new.json
    run -3 stepwatch compare --fail-if-slower 10 old.json noisy.json
    contains "${lines[0]}" "UNDECIDED: wall 1.00 s → 1.20 s (limit 10%): the runs vary too much"
    contains "${lines[0]}" "runs of each would decide it"
    run -0 stepwatch compare --fail-if-slower 21 old.json noisy.json
}

@test "--fail-if-slower does not pass what it cannot judge" {
    saved 1000 a=100 >old.json
    RUN='.exit_code = null | .signal = 11' saved 1 a=1 >crash.json
    RUN='.exit_code = 1' saved 1000 >one.json
    run -0 stepwatch compare old.json crash.json
    contains "$output" "may not have done all its work: killed by signal 11"
    run -125 stepwatch compare --fail-if-slower 5 old.json crash.json
    run -125 stepwatch compare --fail-if-slower 5 crash.json crash.json
    run -125 stepwatch compare --fail-if-slower 5 old.json one.json
    run -0 stepwatch compare --fail-if-slower 5 one.json one.json
    saved 1000 >bare.json
    run -125 stepwatch compare --fail-if-slower 5 --metric region:a old.json bare.json
    contains "$output" "bare.json has no figure for region:a"
    refused "neither report has a region 'b'" compare --metric region:b old.json old.json
    for n in 0 1 2; do rank $n 3 100; done
    refused "merge ranks first" compare run.*.json
}

@test "a job of ranks is one sample, as slow as its slowest rank" {
    for n in 0 1 2 3 4 5; do rank $n 6 100 a=50; done
    stepwatch report run.*.json -o old.json
    rank 4 6 150 a=100
    cat run.*.json >new.json
    run -1 stepwatch compare --fail-if-slower 40 old.json new.json -o c.json
    holds c.json '.comparisons[0] | .ratio == 1.5 and .method == "single"'
    holds c.json '.comparisons[3] | .metric == "region:a" and .ratio == 2'
    stepwatch report run.[0-3].json -o part.json
    run -125 stepwatch compare --fail-if-slower 40 old.json part.json
    contains "$output" "report missing in ranks 4-5"
}

@test "regions with too few runs for an interval are said to be so, beside totals that have one" {
    for ms in 100 101 102 103 104 105; do
        saved $ms a=10 b=10 c=10 d=10 e=10 >>old.json
        saved $ms a=20 b=10 c=10 d=10 e=10 >>new.json
    done
    stepwatch compare old.json new.json -o c.json -o c.txt
    holds c.json '.comparisons[0].low != null and (.comparisons[3] | .metric == "region:a" and .low == null)'
    contains "$(<c.txt)" "A change with no interval has too few runs for one"
}

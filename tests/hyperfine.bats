#!/usr/bin/env bats
# hyperfine's options in `stepwatch bench`: by themselves, and side by side where it is installed.
# shellcheck disable=SC2016
load helper

names() {
    stepwatch bench -r 1 --export-json - "$@" | jq -r '[.results[].command] | join(";")'
}

# alike FILTER ARG...: both tools leave a file `out` that reads the same through the filter.
alike() {
    local filter=$1
    shift
    hyperfine "$@" >/dev/null 2>&1
    $filter <out >theirs
    rm out
    stepwatch bench "$@" >/dev/null
    $filter <out | diff theirs -
    rm out
}

needs_hyperfine() {
    needs hyperfine
    [[ $(hyperfine --help) == *--reference-name* ]] || skip "needs hyperfine 1.20"
}

no_figures() {
    sed -E 's/[0-9]+\.[0-9]+(e-?[0-9]+)?/N/g; s/,(N|0)/,N/g'
}

shape() {
    jq '.results | map(map_values(if type == "number" then 0 else . end)
        | .times |= length | .memory_usage_byte |= length)'
}

@test "scans are exact decimals" {
    [ "$(names -P x 0.1 0.35 -D 0.1 ': {x}')" = ": 0.1;: 0.2;: 0.3" ]
    [ "$(names -P x -1 1 ': {x}')" = ": -1;: 0;: 1" ]
    [ "$(names ': {x}' -P x -0.5 0 -D 0.25)" = ": -0.5;: -0.25;: 0.00" ]
    [ "$(names -P x 9007199254740993 9007199254740994 -n '{x}' :)" = "9007199254740993;9007199254740994" ]
}

@test "lists multiply, and a value is not expanded again" {
    [ "$(names -L a '1\,2,{b}' -L b x,y ': {a}{b}{c}')" = ": 1,2x{c};: {b}x{c};: 1,2y{c};: {b}y{c}" ]
    stepwatch bench -r 1 -o r.json -L a 1,2 true
    holds r.json '[.results[].name] == ["true (a = 1)", "true (a = 2)"]
        and .results[1].parameters == {a: "2"}'
}

@test "names, joined values and -- are read as hyperfine reads them" {
    [ "$(names -n one true -w=1 -- : )" = "one;:" ]
}

@test "hooks and iterations come in hyperfine's order" {
    stepwatch bench -w 1 -r 2 -s 'echo s >>log' -c 'echo c >>log' -C 'echo C >>log' \
        -p 'echo p1 >>log' -p 'echo p2 >>log' 'echo a$HYPERFINE_ITERATION >>log' 'echo b >>log'
    [ "$(xargs <log)" = "s p1 awarmup-0 C p1 a0 C p1 a1 C c s p2 b C p2 b C p2 b C c" ]
}

@test "--min-runs and --max-runs bound the runs" {
    stepwatch bench -M 3 -o r.json true
    holds r.json '.results[0].runs | length == 3'
    stepwatch bench -m 25 --budget 1us -o r.json true true
    holds r.json '[.results[].runs | length] == [25, 25]'
}

@test "--shell takes a command line" {
    stepwatch bench -r 1 -S 'bash --norc' -o r.json '[[ $BASH_VERSION ]]'
    holds r.json '.results[0] | .shell == "bash --norc" and .command[:3] == ["bash", "--norc", "-c"]'
    stepwatch bench -r 1 --shell default -o r.json true
    holds r.json '.results[0].shell == "sh"'
}

@test "each run reads all of --input, and --output goes where it is sent" {
    echo hello >in
    stepwatch bench -r 3 --order rounds --input in --output ./one --output pipe cat '[ -p /dev/stdout ] && cat >>two'
    [ "$(<one)" = hello ]
    [ "$(xargs <two)" = "hello hello hello" ]
    echo unread | stepwatch bench -r 1 --output ./one cat
    [ ! -s one ]
    run -0 stepwatch bench -r 2 --show-output -n name 'echo out; echo err >&2'
    contains "$output" $'out\nerr\nout\nerr\nname'
}

@test "--style, --time-unit and --sort shape the text" {
    run -0 stepwatch bench -r 1 --style none true
    [ -z "$output" ]
    run -0 stepwatch bench -r 6 --style color true
    [[ $output == *$'\033[1m'* && $output != *█* ]]
    run -0 stepwatch bench -r 6 --style full -u second true
    [[ $output == *█* && $output =~ [0-9]" s" && $output != *" ms"* ]]
    run -0 stepwatch bench -r 3 -n a -n b -n c true 'sleep 0.3' true
    [[ $output == *"'c' shows"*"'b' shows"* ]]
    run -0 stepwatch bench -r 1 --sort command -n a -n b -n c true 'sleep 0.1' true
    [[ $output == *"'b' shows"*"'c' shows"* ]]
}

@test "the JSON export agrees with the report" {
    stepwatch bench -r 4 -o r.json --export-json h.json true
    jq -s . r.json h.json >both.json
    holds both.json '[.[0].results[0].runs[].wall_ns / 1e9] as $t | ($t | add / 4) as $mean
        | .[1].results[0] | .times == $t and .min == ($t | min) and .max == ($t | max)
        and (.mean - $mean | fabs) < 1e-12
        and (.median - ($t | sort | (.[1] + .[2]) / 2) | fabs) < 1e-12
        and (.stddev - ($t | map(pow(. - $mean; 2)) | add / 3 | sqrt) | fabs) < 1e-12'
}

@test "a command's text stays text in each export" {
    stepwatch bench -r 1 -L n -1 -n '=a|`b`,"{n}"]' --reference true --export-csv csv \
        --export-markdown md --export-asciidoc adoc --export-orgmode org true
    [[ $(sed -n 2p csv) == true,*, && $(sed -n 3p csv) == "\"'=a|\`b\`,\"\"-1\"\"]\","*,-1 ]]
    grep -F '| ``=a\|`b`,"-1"]`` |' md
    grep -F '| `pass:c[=a\|`b`,"-1"\]]`' adoc
    [ "$(tail -n 1 org | tr -cd '|')" = '||||||' ]
}

@test "-S is a flag, unless a shell follows it" {
    shells() { stepwatch bench -r 1 --as json "$@" | jq -r '[.results[].shell] | join(";")'; }
    [ "$(shells -S true)" = sh ]
    [ "$(shells true -S)" = sh ]
    [ "$(shells -S -w 1 true true)" = "sh;sh" ]
    [ "$(shells -iS 'true | true' true)" = "sh;sh" ]
    [ "$(shells -S 'sleep 0' 'sleep 0.0')" = "sh;sh" ]
    [ "$(shells -S 'bash -c true' true)" = "sh;sh" ]
    [ "$(shells -S bash true)" = bash ]
    [ "$(shells true -S 'env bash -o pipefail' :)" = "env bash -o pipefail;env bash -o pipefail" ]
    [ "$(shells -Sbash true)$(shells -S=bash true)$(shells -S none true)" = bashbash ]
    run -125 stepwatch bench -S ./old ./new
    contains "$output" "is './old' after -S a shell or a command?"
}

@test "--env sets variables with no shell, for all commands or for each" {
    stepwatch bench -r 1 -o r.json --show-output -L n '1,2 3' --env 'A={n} B="x y"' 'printenv A B' >out
    [ "$(head -n 4 out | paste -sd /)" = "1/x y/2 3/x y" ]
    holds r.json '.results[0] | .shell == null and .name == "A=1 B=\"x y\" printenv A B"
        and .command[:3] == ["env", "A=1", "B=x y"] and (.template | startswith("A={n} "))'
    stepwatch bench -r 1 --env A=1 --env '' 'echo "<$A>" >>log' 'echo "<$A>" >>log'
    [ "$(xargs <log)" = "<1> <>" ]
    run -125 stepwatch bench --env A true
    run -125 stepwatch bench --env A=1 --env A=2 true
}

@test "schema 2 has every figure of every run, and opens again" {
    stepwatch bench -r 3 -o r.json --export-schema 2 --export-json h.json -L n 1,2 --env 'A={n}' true
    holds h.json '.schema_version == 2 and .primary_metric == "time_wall_clock" and (.results[1]
        | .command == "true" and .name == null and .parameters == {n: {value: "2"}}
        and (.measurements[0] | keys) == ["exit_code", "memory_peak_resident", "time_cpu",
            "time_system", "time_user", "time_wall_clock"]
        and .summary.time_wall_clock.max == ([.measurements[].time_wall_clock.value] | max)
        and (.summary.memory_peak_resident | .unit == "byte" and .count == 3))'
    stepwatch report h.json -o back.json
    figures='[.results[] | .name, .parameters, (.runs[] | .wall_ns, .user_ns, .system_ns, .exit_code)]'
    [ "$(jq "$figures" back.json)" = "$(jq "$figures" r.json)" ]
}

@test "--metrics picks what is judged and exported, and the units" {
    stepwatch bench -r 2 -o r.json --metrics memory_peak_resident:KiB,time_user:us,time_cpu \
        --export-csv h.csv --export-markdown h.md true 'dd if=/dev/zero of=/dev/null bs=65536k count=1'
    holds r.json '.comparisons[0].metric == "memory"'
    [[ $(head -n 1 h.csv) == command,memory_peak_resident_unit,memory_peak_resident_mean,*,time_cpu_max ]]
    [ "$(sed -n 2p h.csv | cut -d , -f 1,2,8,14)" = "true,KiB,µs,s" ]
    [ "$(tail -n 1 h.csv | cut -d , -f 7)" = "$(jq '[.results[1].runs[]
        | [.max_rss_bytes, .tree_memory_bytes] | max] | max / 1024' r.json)" ]
    [ "$(head -n 1 h.md)" = "| Command | Mean Memory [KiB] | Change | Factor |" ]
    [[ $(tail -n 1 h.md) =~ \|\ \+[0-9.]+%\ \|\ \([0-9.]+x\ more\)\ \|$ ]]
    stepwatch bench -r 1 --metrics all --export-schema 1 --export-json h.json true
    holds h.json '.results[0].times | length == 1'
    for wrong in speed time_cpu:MiB time_cpu,time_cpu 'time_cpu,' ''; do
        run -125 stepwatch bench --metrics "$wrong" true
        contains "$output" --metrics
    done
}

@test "hyperfine 2's report is judged by its primary metric, against the first command" {
    jq -n '{schema_version: 2, primary_metric: "instructions",
        metadata: {start_time: "2026-12-01T10:00:00Z", platform: {os: "Darwin"}},
        results: [3, 1 | . as $n | {command: "job", parameters: {n: {value: tostring}},
            measurements: [range(6) | {time_wall_clock: {value: 0.5, unit: "second"},
                instructions: {value: (1000 * $n + .)}, cpu_cycles: {value: 7}, exit_code: 0}]}]}' >h.json
    run -0 stepwatch report h.json -o r.json -o -
    contains "$output" "'job (n = 1)' has 3.00 times fewer instructions than 'job (n = 3)'"
    holds r.json '.date == "2026-12-01T10:00:00Z"
        and (run | .wall_ns == 5e8 and .cycles == 7 and .user_ns == null and .context.os == "Darwin")'
    jq '.results[0].measurements[1].time_wall_clock.unit = "millisecond"' h.json >unit.json
    run -125 stepwatch report unit.json
    contains "$output" "measurements[1].time_wall_clock.unit should be second"
    jq '.schema_version = 3' h.json >later.json
    run -125 stepwatch report later.json
}

@test "hyperfine 1's mean CPU time and running peak of memory are one sample each" {
    old=$SOURCE_DIR/tests/data/hyperfine.json
    jq '.results[].user *= 3 | .results[0].memory_usage_byte[3:] = [9100000, 9100000, 9100000]
        | del(.results[1].memory_usage_byte)' "$old" >new.json
    stepwatch compare --metric cpu -o r.json "$old" new.json
    holds r.json '.comparisons[0] | .baseline_value == 200e6 and .candidate_value == 500e6
        and .method == "single"'
    holds r.json '[.results[2].runs[].max_rss_bytes] == [null, null, null, 9100000, null, null]'
    # Figures that fall are not a running peak.
    jq '.results[1].memory_usage_byte[] = 5' "$old" | stepwatch report - -o r.json
    holds r.json 'all(.results[].runs[]; .max_rss_bytes)'
}

@test "side by side: every option is known" {
    needs_hyperfine
    for option in $(hyperfine --help | sed -nE 's/^  (-.,|   ) (--[a-z-]+).*/\2/p'); do
        run stepwatch bench "$option"
        [[ $output != *unknown* ]]
        count=$((count + 1))
    done
    [ "$count" -ge 28 ]
}

@test "side by side: the same commands run in the same order" {
    needs_hyperfine
    alike cat -w 2 -r 2 -L b 1,2 -L a x,y -s 'echo s{a} >>out' -p 'echo p{b} >>out' \
        -C 'echo C >>out' -c 'echo c{a}{b} >>out' --reference 'echo r >>out' \
        'echo 1{a}$HYPERFINE_ITERATION >>out' 'echo 2{b} >>out'
}

@test "side by side: JSON and CSV" {
    needs_hyperfine
    alike shape -r 2 --export-json out -P x 1 2 -D 0.50 -n 'n{x}' true
    alike shape -r 1 --export-json out -i -L x 'a,,b\\,c\d' 'exit 3' 'kill -9 $$ # {x}'
    alike no_figures -r 2 --export-csv out -L b 1,2 -L a 'x\,y' 'true {a}' 'true "{b}"'
}

@test "side by side: tables" {
    needs_hyperfine
    for format in markdown asciidoc orgmode; do
        alike no_figures -N -r 2 "--export-$format" out -u microsecond --sort mean-time -L a 1 \
            'sleep 0.3' true
    done
    alike no_figures -N -r 1 --export-markdown out 'sleep 0.01'
}

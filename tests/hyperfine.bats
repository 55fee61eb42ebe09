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

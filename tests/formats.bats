#!/usr/bin/env bats
# CSV, Markdown and folded stacks, read back by the programs that users read them with.
load helper
load formats

setup_file() {
    build act.c
}

# csv FILE CONDITION: a jq condition on the rows, as objects, that Python's parser finds.
csv() {
    needs python3
    python3 -c 'import csv, json, sys
rows = list(csv.reader(open(sys.argv[1], newline="", encoding="utf-8"), strict=True))
assert all(len(row) == len(rows[0]) for row in rows)
json.dump([dict(zip(rows[0], row)) for row in rows[1:]], sys.stdout)' "$1" >rows.json
    holds rows.json "$2"
}

# The Markdown as HTML, with raw HTML let through, as a careless reader would.
rendered() {
    cmark-gfm --unsafe -e table -e strikethrough -e autolink "$1"
}

flamegraph() {
    local tool
    tool=$(PATH=$PATH:/usr/share/perl5/Devel/NYTProf type -P flamegraph.pl) || return 77
    perl "$tool" --minwidth 0 "$1"
}

@test "a file's ending picks the format, and --as overrides it" {
    stepwatch -o a.csv -o a.md -o a.html -o a.folded -o a.trace.json -o a.json act step a sleep 1
    [ "$(head -qn 1 a.csv a.md a.html a.folded a.trace.json a.json | cut -c 1-2 | tr -d '\n')" = \
        'ki##<!a {"{"' ]
    holds a.trace.json .traceEvents
    holds a.json .stepwatch_report
    stepwatch --as folded -o b.json act step a sleep 1
    [[ $(<b.json) == "a "[0-9]* ]]
}

@test "CSV has a row for the run and for each region, with the JSON's figures" {
    stepwatch -o r.csv -o r.json act begin a call b call b work rows end a begin c exit 3 || true
    csv r.csv 'map([.kind, .path, .region, .depth, .count, .unfinished]) == [
        ["run", "", "", "", "", ""], ["region", "a", "a", "1", "1", "0"],
        ["region", "a/b", "b", "2", "2", "0"], ["region", "c", "c", "1", "1", "1"]]'
    csv r.csv '.[0].exit_code == "3" and .[0].signal == "" and .[0].remarks == "exit status 3"
        and .[1].work == "1234.5" and .[1].work_unit == "rows" and .[3].mean_ns == ""'
    jq -e --slurpfile rows rows.json '.results[0].runs[0] | [[., .regions[]], $rows[0]] | transpose
        | map(.[1] as $row | .[0] | to_entries[] | select($row[.key] and (.value | type) == "number")
              | select(.key != "threads") | "\(.value)" == $row[.key])
        | length > 30 and all' r.json
}

@test "names stay text in CSV" {
    hostile -o r.csv
    # An apostrophe guards what a spreadsheet would work out.
    csv r.csv "map(.region | ltrimstr(\"'\"))[1:] == $SHOWN"
    csv r.csv 'all(.[][]; test("^ *[-=+@]") | not)'
    is_printable r.csv
}

@test "names stay text in Markdown" {
    needs cmark-gfm
    hostile -o r.md
    rendered r.md >r.html
    sed -n 's|^<td align="left"><code>\(.*\)</code></td>$|\1|p' r.html | unescape >names.json
    holds names.json "($SHOWN - .) == []"
    [ "$(grep -o '<[a-z0-9!]*' r.html | sort -u | tr -d '\n')" = \
        '<<blockquote<code<h3<p<table<tbody<td<th<thead<tr' ]
    # Outside code, GitHub would turn these into links.
    run ! grep -e @octocat -e example.org <(sed 's|<code>[^<]*</code>||g' r.html)
    is_printable r.md
}

@test "a large tree is folded by share, and never by a single row" {
    saved '[{name: "app", runs: [{wall_ns: 1e9, exit_code: 0, regions: ([range(20) as $i
        | region("big\($i)"; 1e7; 1e7), region("big\($i)/only"; 1e3; 1e3)]
        + [range(30) | region("small\(.)"; 9e6; 9e6)]
        + [region("hung"; 1; 1) + {unfinished: 1}])}]}]' >r.json
    run -0 stepwatch report r.json
    [ "$(grep -c '^  big' <<<"$output")" -eq 20 ]
    [ "$(grep -c ' only ' <<<"$output")" -eq 20 ]
    [[ $output =~ "  hung ".*"(30 more)"\ +"270 ms" && $output != *small* ]]
}

@test "Markdown folds a large tree, unless told not to" {
    stepwatch -o r.md act many 300
    contains "$(<r.md)" "| (290 more) |"
    stepwatch --all -o r.md act many 300
    [ "$(grep -c '^| .region ' r.md)" -eq 300 ]
}

@test "folded stacks hold self times, and add up to the wall time" {
    stepwatch -o r.folded -o r.json act begin a sleep 1 begin b sleep 1 end a begin c sleep 1 end c
    jq -r '.results[0].runs[0] | (.regions[] | "\(.path | join(";")) \(.self_ns)"),
        "(outside) \(.outside_ns)"' r.json | diff - r.folded
    holds r.json "run.wall_ns == $(awk '{ sum += $NF } END { printf "%.0f", sum }' r.folded)"
}

@test "a command with no regions is one frame" {
    stepwatch -o r.folded -o r.json true
    [ "$(<r.folded)" = "true $(jq .results[0].runs[0].wall_ns r.json)" ]
}

@test "flamegraph.pl draws each name as one frame, with its time" {
    hostile -o r.folded
    [ "$(wc -l <r.folded)" -eq $((${#NAMES[@]} + 1)) ]
    run ! grep ';' r.folded
    is_printable r.folded
    run --separate-stderr flamegraph r.folded
    [ "$status" -ne 77 ] || skip "needs flamegraph.pl"
    [ -z "$stderr" ]
    [ "$(grep -o '<title>' <<<"$output" | wc -l)" -eq $((${#NAMES[@]} + 2)) ]
    contains "$output" "<title>step 2  ("
    contains "${output//,/}" "all ($(awk '{ sum += $NF } END { printf "%.0f", sum }' r.folded) samples"
}

@test "-a continues a CSV file under one heading, and refuses a page" {
    stepwatch -a -o r.csv act call a
    stepwatch -a -o r.csv act call b
    csv r.csv 'map(.path) == ["", "a", "", "b"]'
    run -125 stepwatch -a -o r.html true
}

@test "-a keeps to the columns of the file that it adds to" {
    stepwatch bench --runs 2 -L n 1 -L 'a,b' 2 -o r.csv 'act call {n}{a,b}' >/dev/null
    stepwatch -a -o r.csv act call c
    csv r.csv '(first | .parameter_n == "1") and (last | [.path, .parameter_n]) == ["c", ""]'

    stepwatch -o first.csv act call a
    printf '\xef\xbb\xbf%s' "$(sed '1s/[a-z_0-9]\+/"&"/g; $!s/$/\r/' first.csv)" >saved.csv
    stepwatch -a -o saved.csv act call b
    csv saved.csv 'map(.path) == ["", "a", "", "b"]'

    echo name,seconds >other.csv
    run -125 stepwatch -a -o other.csv touch ran
    contains "$output" "its columns are not those of a run"
    [ ! -e ran ]
    [ "$(<other.csv)" = name,seconds ]
}

@test "ranks: a row each in CSV, the imbalance in Markdown, the mean in folded stacks" {
    ranks >r.json
    stepwatch report r.json -o r.csv -o r.md -o r.folded
    csv r.csv 'map(select(.region == "fft") | [.rank, .host, .total_ns])
        == [["0", "n0", "1000000"], ["1", "n1", "2000000"], ["3", "n3", "6000000"]]'
    contains "$(<r.md)" "| 3.00 ms | 3.00 ms | 42.9 | 1.00 ms | 6.00 ms | 2.00× | rank 3 on n3 | 3 |"
    contains "$(<r.md)" "missing in rank: 2"
    [ "$(<r.folded)" = $'solve 3000000\nsolve;fft 3000000' ]
    # Without CSV, each rank's own regions are dropped while reading.
    stepwatch report r.json -o alone.md
    cmp r.md alone.md
}

@test "a benchmark: parameters in CSV, a summary in Markdown, a frame for each command" {
    scan >r.json
    stepwatch report r.json -o r.csv -o r.md -o r.folded
    csv r.csv 'length == 30 and (last | [.name, .result, .run, .order, .parameter_n, .wall_ns])
        == ["slow 3", "5", "4", "29", "3", "6020000"]'
    contains "$(<r.md)" "| \`slow 3\` | 6.00 ms | 6.00 ms | 15.8 µs | 5.98 ms | 6.02 ms | 6.02 ms | 5 |"
    contains "$(<r.folded)" "slow 3  6000000"
}

@test "bench writes every format, with its verdict and its failed runs" {
    stepwatch bench --runs 12 -i -o r.csv -o r.md -o r.html -o r.folded 'act call a' 'act sleep 1 exit 3'
    csv r.csv 'map(select(.kind == "run") | .exit_code) == [range(12) | "0"] + [range(12) | "3"]'
    contains "$(<r.md)" "12 counted; the last: exit status 3"
    contains "$(<r.md)" "99% interval"
    contains "$(<r.html)" "99% interval"
    contains "$(<r.folded)" "act call a;a "
}

@test "a benchmark with too few runs for an interval words no region as a change" {
    stepwatch bench --runs 3 --all -o r.md -o r.html 'act call a' 'act begin a sleep 5 end a'
    contains "$(<r.md)" "| too few runs |"
    contains "$(<r.html)" '"too few runs"'
    [[ $(<r.md) != *grew* && $(<r.md) != *shrank* ]]
}

@test "a comparison: the changes in CSV and Markdown, both sides in folded stacks" {
    two_reports
    stepwatch compare old.json new.json -o r.csv -o r.md -o r.folded
    csv r.csv 'map([.metric, .baseline_value, .candidate_value, .ratio, .low, .verdict]) == [
        ["wall", "10000000", "15000000", "1.5", "", "grew"],
        ["region:a", "4000000", "8000000", "2", "", "grew"],
        ["region:c", "", "2000000", "", "", "appeared"], ["region:b", "1000000", "", "", "", "vanished"]]'
    contains "$(<r.md)" "| wall | 10.0 ms | 15.0 ms | +5.00 ms | +50.0% | grew |"
    contains "$(<r.md)" "| \`b\` | 1.00 ms |  | -1.00 ms |  | vanished |"
    contains "$(<r.folded)" $'old;app;a 4000000\nnew;app;a 8000000'
}

@test "hosts, parameters, notes and verdicts stay text too" {
    needs cmark-gfm
    hostile_reports
    for command in 'report ranks.json' 'report bench.json' 'compare ranks.json ranks.json'; do
        # shellcheck disable=SC2086
        stepwatch $command --all -o r.csv -o r.md -o r.folded
        csv r.csv 'length > 1 and all(.[] | keys[], .[]; test("^=") | not)'
        rendered r.md >r.html
        run ! grep -e '<img' -e '</script' -e '<a ' -e @octocat <(sed 's|<code>[^<]*</code>||g' r.html)
        for file in r.csv r.md r.folded; do
            is_printable $file
        done
    done
}

@test "the manual names every CSV column" {
    two_reports
    for column in $({
        stepwatch report old.json --as csv | head -n 1
        stepwatch compare old.json new.json --as csv | head -n 1
    } | tr , ' '); do
        grep -qE "^\.BR? (.* )?$column( |\$)" "$SOURCE_DIR/man/stepwatch-formats.7" || {
            echo "not described: $column"
            false
        }
    done
}

# Each line with single spaces, and without the lines that draw a tree.
squeezed() {
    sed -E 's/\xc2\xa0/ /g; s/(├─|└─|│)//g; s/ +/ /g; s/^ //; s/ $//' "$@"
}

# markdown_table HEADING: the rows of the table in r.md that begins with it, as plain lines.
markdown_table() {
    sed -n "/^| $1 |/,/^\$/p" r.md | sed '1,2d; /^$/d; s/[|`*\\]//g' | squeezed
}

# page_table VIEW: the rows as r.html's script reads them, as objects with each column's text and key.
page_table() {
    local page=$SOURCE_DIR/bin/format/page
    sed -n "/data-view=\"$1\"/,/<\/script>/p" r.html | sed 's/.*<script[^>]*>//; s|</script>.*||' |
        node -e "$(cat "$page/base.js" "$page/grid.js")
            const { columns, rows } = JSON.parse(require('fs').readFileSync(0));
            console.log(JSON.stringify({ columns, rows: unpackCells(columns, rows) }));" |
        jq '.columns as $columns | .rows | map(. as $row | $columns | to_entries
            | map({(.value.title): {text: $row[3 * .key], key: $row[3 * .key + 1]}}) | add)'
}

# same_table HEADING VIEW COUNT: text, Markdown and HTML have the same COUNT rows, cell for cell.
same_table() {
    needs node
    page_table "$2" >page.json
    jq -r '.[] | map(.text) | join(" ")' page.json | squeezed >page.rows
    [ "$(wc -l <page.rows)" -eq "$3" ]
    markdown_table "$1" | grep -v '^(outside)' | diff - page.rows
    squeezed r.txt | grep -Fx -f page.rows | diff - page.rows
}

ALL_FORMATS=(--all -o r.txt -o r.md -o r.html -o r.csv)

@test "every format gives a run the same figures" {
    saved '[{name: "app", runs: [{wall_ns: 10e6, user_ns: 4e6, system_ns: 1e6, exit_code: 0,
        max_rss_bytes: 3145728, regions: [
        region("a"; 7e6; 1e6) + {threads: 2, work: {amount: 14e3, unit: "B"}},
        region("a/b"; 6e6; 6e6) + {estimated: true, device_count: 1, device_ns: 2e6},
        region("c"; 1234; 1234) + {too_short: true}]}]}]' >r.json
    stepwatch report r.json "${ALL_FORMATS[@]}"
    same_table region regions 3
    holds page.json 'map(.total.text) == ["7.00 ms", "~6.00 ms", "~1.23 µs"]
        and .[0].rate.text == "2.00 MB/s a thread" and .[2].remarks.text == "too short to time well"'
    csv r.csv ".[1:] | map([.total_ns, .self_ns, .count, .mean_ns, .p99_ns, .device_ns | tonumber? // null]
        + [.remarks]) == $(jq 'map([.total, .self, .calls, .mean, .p99, .device | .key] + [.remarks.text])' page.json)"
    [ "$(markdown_table wall)" = "10.0 ms 4.00 ms 1.00 ms 50% 3.00 MiB" ]
    contains "$(<r.txt)" "wall 10.0 ms   user 4.00 ms   system 1.00 ms   cpu 50%   peak memory 3.00 MiB"
}

@test "every format gives ranks the same figures, and a mean is that of a call" {
    ranks | jq '.results[].runs[].regions[] |= (.count = 2 | del(.min_ns, .max_ns, .histogram))' >r.json
    stepwatch report r.json "${ALL_FORMATS[@]}"
    same_table region regions 2
    holds page.json '.[1] | [.total, .min, .max, .calls, .mean, .slowest | .key] == [3e6, 1e6, 6e6, 6, 1.5e6, 3]'
    csv r.csv 'map(select(.region == "fft") | .total_ns | tonumber) | [add / length, min, max] == [3e6, 1e6, 6e6]'
}

@test "every format gives a benchmark the same figures" {
    scan >r.json
    stepwatch report r.json "${ALL_FORMATS[@]}"
    markdown_table command >markdown.rows
    [ "$(wc -l <markdown.rows)" -eq 6 ]
    grep '^<tr><td class="left named"><code' r.html | sed 's/<[^>]*>/ /g' | squeezed | diff - markdown.rows
    # Text leaves out the p95 of so few runs.
    sed -E 's/ [^ ]+ ms( [^ ]+ ms 5)$/\1/' markdown.rows >expected
    sed '/^Run /,$d; /^$/d' r.txt | paste - - - | sed -E 's/\t|wall median|mean|±|min|max|runs/ /g' |
        squeezed | diff - expected
    csv r.csv 'map(select(.name == "slow 3").wall_ns | tonumber) | sort | [.[2], .[0], .[4]] == [6e6, 5.98e6, 6.02e6]'
    contains "$(<expected)" "slow 3 6.00 ms 6.00 ms 15.8 µs 5.98 ms 6.02 ms 5"
}

@test "every format gives a comparison the same figures, its marks and its runs' notes" {
    two_reports
    jq '.results[0].runs[0] += {notes: [{kind: "x", text: "calls were dropped", count: 1}]}
        | .results[0].runs[0].regions[0].estimated = true' new.json >marked.json
    stepwatch compare old.json marked.json "${ALL_FORMATS[@]}"
    same_table region changes 3
    [ "$(head -n 1 page.rows)" = "a 4.00 ms ~8.00 ms ~+4.00 ms ~×2.00 grew estimated" ]
    csv r.csv ".[1:] | map([.baseline_value, .candidate_value, .ratio | tonumber? // null] + [.verdict, .remarks])
        == $(jq 'map([.old, .new, .change | .key] + [.verdict.text, .remarks.text])' page.json)"
    for file in r.txt r.md r.html r.csv; do
        contains "$(<$file)" "The new 'app': calls were dropped"
    done
}

@test "a bound on CPU time or memory is marked in a run, in ranks, in repeats and in a comparison" {
    local run='{wall_ns: 9e6, user_ns: 4e6, system_ns: 1e6, max_rss_bytes: 3145728, exit_code: 0}'
    for more in '[{}]' '[{rank: 0, ranks: 2}, {rank: 1, ranks: 2}]' '[{order: 0}, {order: 1}]'; do
        saved "[{name: \"app\", runs: ($more | map($run + .) | .[0].cpu_lower_bound = true)}]" >r.json
        for command in 'report r.json' 'compare r.json r.json'; do
            # shellcheck disable=SC2086
            stepwatch $command "${ALL_FORMATS[@]}"
            contains "$(<r.txt)" ">3.00 MiB"
            contains "$(<r.md)" ">3.00 MiB"
            contains "$(<r.html)" "&gt;3.00 MiB"
            contains "$(<r.csv)" "lower bound"
            grep -qE '(user|cpu) +>[0-9]' r.txt
        done
    done
}

@test "the manual names every column that people see" {
    ranks | jq '.results[].runs[].regions[] += {threads: 2, device_count: 1, device_ns: 5, estimated: true,
        device_min_ns: 5, device_max_ns: 5, device_histogram: [[5, 1]], work: {amount: 1, unit: "B"}}
        | del(.results[0].runs[0].regions[1])' >r.json
    stepwatch report r.json -o r.html
    page_table regions | jq -r '.[0] | keys[]' >columns
    [ "$(wc -l <columns)" -ge 18 ]
    while read -r column; do
        sed -n '/^\.SH COLUMNS/,$p' "$SOURCE_DIR/man/stepwatch-report.5" |
            grep -qE "^\.BR? (.* )?\"?$column\"?( |\$)" || {
            echo "not described: $column"
            false
        }
    done <columns
}

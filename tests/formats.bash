# What the tests of the formats share.
# shellcheck disable=SC1003,SC2016,SC2034

# Names that mean something to some format, and what each should be shown as.
NAMES=('</script><img src=x onerror=alert(1)>' '<!--<script>' '=1+1' '-2' '@octocat' ' +x' "'q"
    'a,b;c "d"' 'a|b' 'a\|b' '`code` ``' '**bold** _it_ ~~x~~ &amp;' '[l](http://example.org)'
    $'line\nbreak\r' $'\e[31mred' $'\xff\xc3' $'\xe2\x80\xaeevil' 'step 2' 'end\' '日本語 🙂')
SHOWN='["</script><img src=x onerror=alert(1)>", "<!--<script>", "=1+1", "-2", "@octocat", " +x",
    "\u0027q", "a,b;c \"d\"", "a|b", "a\\|b", "`code` ``", "**bold** _it_ ~~x~~ &amp;",
    "[l](http://example.org)", "line\\nbreak\\x0D", "\\x1B[31mred", "\\xFF\\xC3",
    "\\xE2\\x80\\xAEevil", "step 2", "end\\", "日本語 🙂"]'

# hostile OPTION...: a run with each of those as a region, a unit of work, a note and an argument.
hostile() {
    local name words=()
    for name in "${NAMES[@]}"; do
        words+=(end "$name" begin "$name" sleep 1 work "$name" end "$name")
    done
    stepwatch --all "$@" act "${words[@]}"
}

# is_printable FILE: it is UTF-8, with no control character but the newline.
is_printable() {
    iconv -f UTF-8 -t UTF-8 "$1" >/dev/null && ! LC_ALL=C grep -a '[[:cntrl:]]' "$1"
}

# Lines of HTML text as a JSON array.
unescape() {
    sed 's/&lt;/</g; s/&gt;/>/g; s/&quot;/"/g; s/&amp;/\&/g' | jq -Rn '[inputs]'
}

# saved RESULTS: a report with these results, a jq expression.
saved() {
    jq -n 'def region($path; $total; $self): {path: ($path | split("/")), count: 1, total_ns: $total,
            self_ns: $self, min_ns: $total, max_ns: $total, histogram: [[$total, 1]]};
        {stepwatch_report: 1, results: ('"$1"')}'
}

# Three ranks of four, which spend 1, 2 and 6 ms in "solve/fft".
ranks() {
    saved '[{name: "app", runs: [[0, 1e6], [1, 2e6], [3, 6e6]] | map(.[1] as $ns
        | {rank: .[0], ranks: 4, host: "n\(.[0])", wall_ns: ($ns + 4e6), exit_code: 0,
           regions: [region("solve"; $ns + 3e6; 3e6), region("solve/fft"; $ns; $ns)]})}]'
}

# Writes old.json and new.json: "a" doubles, "b" vanishes and "c" appears.
two_reports() {
    saved '[{name: "app", runs: [{wall_ns: 10e6, exit_code: 0,
        regions: [region("b"; 1e6; 1e6), region("a"; 4e6; 4e6)]}]}]' >old.json
    saved '[{name: "app", runs: [{wall_ns: 15e6, exit_code: 0,
        regions: [region("a"; 8e6; 8e6), region("c"; 2e6; 2e6)]}]}]' >new.json
}

# A benchmark of two commands along n, five runs each: 1 ms and 2 ms for each n, and a little.
scan() {
    saved '[range(6) | . as $i | (. / 2 | floor + 1) as $n | (. % 2 + 1) as $cost
        | {name: "\(["fast", "slow"][$i % 2]) \($n)", parameters: {n: "\($n)"},
           runs: [range(5) | {wall_ns: ($cost * $n * 1e6 + (. - 2) * 1e4), exit_code: 0,
                              order: (6 * . + $i), round: .}]}]'
}

# Two reports with such names in the place of each text that a report can hold.
hostile_reports() {
    local text='</script><img src=x>|`=\u001b[31m\n@octocat;'
    saved '"='"$text"'" as $text | [{name: $text, runs: [range(2) as $rank | {rank: $rank, ranks: 2,
        wall_ns: (5e6 + $rank), host: $text, date: $text, exit_code: 0,
        notes: [{kind: "x", text: $text, subject: $text, count: 1}],
        measurements: [{name: $text, calls: 9, samples: 3, median_ns: 2.5, mean_ns: 3,
                        work: {amount: 1, unit: $text}}],
        regions: [region("a"; 1e6; 1e6) | .path = [$text]]}]}]' >ranks.json
    saved '"='"$text"'" as $text | [range(2) as $i | {name: "\($text)\($i)", shell: $text,
        parameters: {($text): "\($text)\($i)"}, runs: [range(3) | {wall_ns: (5e6 + .), order: .,
        exit_code: 0, regions: [region("a"; 1e6; 1e6) | .path = [$text]]}]}]' |
        jq '.results[0].shell as $text | .host = $text | .comparisons = [{baseline: 0, candidate: 1,
            metric: "region:\($text)", ratio: 2, low: 1.5, high: 3, verdict: "slower"}]' >bench.json
}

# Saved reports with known figures, for the tests of report and compare.

# saved WALL_MS [PATH=TOTAL_MS...]: prints a report with no more than the basic fields. The jq
# filter in $RUN changes its run, and that in $REPORT all of it.
saved() {
    jq -n --argjson wall "$1" '{stepwatch_report: 1, results: [{name: "app", command: ["app"], runs: [
        {wall_ns: ($wall * 1e6), user_ns: ($wall * 5e5), system_ns: 0, max_rss_bytes: 1048576,
         exit_code: 0, signal: null,
         regions: [$ARGS.positional[] | split("=") | (.[1] | tonumber * 1e6) as $ns |
            {path: (.[0] | split("/")), count: 1, total_ns: $ns, unfinished: 0,
             min_ns: $ns, max_ns: $ns, p50_ns: $ns, p99_ns: $ns}]} | '"${RUN:-.}"']}]} | '"${REPORT:-.}" \
        --args "${@:2}"
}

# rank RANK SIZE WALL_MS [PATH=TOTAL_MS...]: writes run.RANK.json, from the host nodeRANK.
rank() {
    RUN=".rank = $1 | .ranks = $2 | ${RUN:-.}" REPORT=".host = \"node$1\" | ${REPORT:-.}" \
        saved "${@:3}" >"run.$1.json"
}

# has_row TEXT ROW: the text has a line that starts so, however its columns are spaced.
has_row() {
    contains $'\n'"$(sed 's/^ *//; s/  */ /g' <<<"$1")" $'\n'"$2"
}

# refused MESSAGE ARG...: stepwatch fails with this message, and prints nothing else.
refused() {
    local status=0
    stepwatch "${@:2}" >refused.out 2>refused.err || status=$?
    contains "$(<refused.err)" "$1" && [ "$status" -eq 125 ] && [ ! -s refused.out ]
}

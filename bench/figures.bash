# Printing a shell benchmark's figures, as bench.h does those of a program.

# figure NAME VALUE UNIT [most|least LIMIT]
figure() {
    awk -v name="$1" -v value="$2" -v unit="$3" -v side="${4-}" -v limit="${5-}" 'BEGIN {
        printf "  %-50s %9.2f %-4s", name, value, unit
        met = side == "most" ? value <= limit : value >= limit
        if (side) printf "  target at %s %.2f  %s", side, limit, met ? "met" : "MISSED"
        print ""
    }'
}

# median: of the numbers on standard input.
median() {
    sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# ratio A B
ratio() {
    awk -v a="$1" -v b="$2" 'BEGIN { print a / b }'
}

# cost COMMAND...: prints its milliseconds and its MiB. Its regions stay out of the measuring run.
cost() {
    local report=cost.$BASHPID.json
    stepwatch -o "$report" -- env STEPWATCH_LEDGER= "$@" >/dev/null
    jq -r '.results[0].runs[0] | "\(.wall_ns / 1e6) \(.max_rss_bytes / 1048576)"' "$report"
}

# median_cost COMMAND...: that of the middle one of three runs.
median_cost() {
    for _ in 1 2 3; do
        cost "$@"
    done | sort -g | sed -n 2p
}

# Each subcommand and format at a small size, a large one and ten times that. Time and memory should
# grow no faster than the job.

# row NAME FUNCTION SIZE...: the function gets a size, and runs its subject through `measured`.
row() {
    local name=$1 job=$2 size
    shift 2
    printf '  %-34s' "$name"
    for size; do
        "$job" "$size" >/dev/null 2>&1
        jq -j '.results[0].runs[0] | "\(.wall_ns / 1e6) \(.max_rss_bytes / 1048576)"' cost.json |
            awk '{ printf " %8.1f ms %5.0f MiB", $1, $2 }'
    done
    echo
}

# The subject's regions stay out of the measuring run.
measured() {
    stepwatch -o cost.json -- env -u STEPWATCH_LEDGER "$@"
}

run() { measured stepwatch --all --as "$format" -o "$1.$format" ./tree "$1" 6; }
report() { measured stepwatch report --all "$1.json"; }
compare() { measured stepwatch compare "$1.json" "$1.json"; }
repeat() { measured stepwatch bench -r "$1" -o runs.json true; }
steps() { measured stepwatch sh -c "for i in \$(seq $1); do stepwatch step \$i; done"; }
lines() { measured stepwatch --step-on '^(.*)000$' seq "${1}000"; }

build tree.c
echo "  200, 20,000 and 200,000 regions:"
for format in text json csv markdown folded trace html; do
    row "a whole run, as $format" run 200 20000 200000
done
row report report 200 20000 200000
row compare compare 200 20000 200000
echo "  10, 1,000 and 10,000 of each:"
row "runs of bench" repeat 10 1000 10000
row "steps of a script" steps 10 1000 10000
row "--step-on steps of 1,000 lines" lines 10 1000 10000

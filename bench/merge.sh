# Merging ranks of 200 regions, beside the time that jansson takes to parse their files.
# MANY_RANKS=0 leaves out the large job, whose files take 750 MB.
read -ra jansson <<<"$(PKG_CONFIG_SYSROOT_DIR='' pkg-config --cflags --libs jansson)"
build merge.c "${jansson[@]}"

# measure COMMAND...: sets `ms` and `mib`.
measure() {
    stepwatch -o cost.json -- "$@" >/dev/null
    read -r ms mib < <(jq -r '.results[0].runs[0] | "\(.wall_ns / 1e6) \(.max_rss_bytes / 1048576)"' \
        cost.json)
}

# show NAME VALUE UNIT BASE [TARGET]
show() {
    awk -v name="$1" -v value="$2" -v unit="$3" -v base="$4" -v target="${5:-0}" 'BEGIN {
        printf "  %-50s %9.2f %-3s %6.2f x", name, value, unit, value / base
        if (target) printf "   target %.2f  %s", target, value / base <= target ? "met" : "MISSED"
        print ""
    }'
}

for model in {1..20}; do
    stepwatch -o "model.$model.json" ./merge work 200 50
done
mkdir 1000
./merge multiply 1000 model.*.json

measure ./merge parse 1000/*.json
parsing=$ms
show "jansson parses 1,000 ranks ($(du -sm 1000 | cut -f1) MiB)" "$ms" ms "$parsing"
measure stepwatch report 1000/*.json
merging=$ms
show "report, as text" "$ms" ms "$parsing" 3
show "  its memory, against 100 MiB" "$mib" MiB 100 1
measure stepwatch report -o merged.json 1000/*.json
show "report, as JSON that keeps every rank" "$ms" ms "$parsing" 3
show "  its memory, against 100 MiB" "$mib" MiB 100 1
rm -r 1000 merged.json

many=${MANY_RANKS:-10000}
if [ "$many" -gt 0 ]; then
    mkdir "$many"
    ./merge multiply "$many" model.*.json
    measure stepwatch report "$many"/*.json
    # A tenth more is allowed for noise.
    show "$many ranks as text, against 1,000" "$ms" ms "$merging" $((many * 11 / 10000))
    show "  its memory, against 100 MiB" "$mib" MiB 100
    rm -r "$many"
fi

stepwatch -o large.json ./merge work 100000 1
measure ./merge parse large.json
parsing=$ms
show "jansson parses a run of 100,000 regions" "$ms" ms "$parsing"
measure stepwatch report large.json
show "report of it, against a second" "$ms" ms 1000 1
measure stepwatch compare large.json large.json
show "compare of two such, against the parsing of one" "$ms" ms "$parsing"

#!/usr/bin/env bash
# --functions against perf: the shares of real programs, and what sampling costs.
# PARTS chooses among: shares slowdown added memory
# shellcheck source=bench/figures.bash disable=SC2016
. "$SOURCE_DIR/bench/figures.bash"

query='with recursive n(i) as (select 1 union all select i + 1 from n where i < 12000000)
    select count(*), sum(length(s)) from (select printf("%x", i * 7919 % 1000003) s from n group by s)'
script='my %seen; for my $i (1 .. 55000000) { $seen{$i % 5003} .= chr(97 + $i % 26) if $i =~ /[137]$/ }'
printf '#include <%s>\n' regex filesystem future random >big.cpp
for type in char wchar_t; do
    echo "template class std::basic_regex<$type>;"
    echo "bool f(const $type *s) { return std::regex_search(s, std::basic_regex<$type>(s)); }"
done >>big.cpp

# shares PROGRAM COMMAND...: both look at the same run. Prints the largest gap in perf's top five.
# The C library's memmove and memcpy are one function.
shares() {
    local program=$1
    shift
    perf record -q -N -e cpu-clock:u -F 2000 -o perf.data stepwatch --functions -o r.json "$@" >/dev/null
    perf report -i perf.data --comms "$program" --percentage relative --sort symbol --stdio 2>/dev/null |
        awk '$2 == "[.]" && $3 !~ /^0x/ && n++ < 5 { sub(/memmove/, "memcpy"); print $1 + 0, $3 }' >top
    while read -r share name; do
        jq -r --arg name "$name" --argjson share "$share" '.results[0].runs[0] | (.user_ns + .system_ns) as $cpu
            | [.functions[] | select(.name == $name or (.name | startswith($name + "("))).self_ns]
            | (add // 0) * 100 / $cpu - $share | fabs' r.json
    done <top >gaps
    figure "$program, $(jq '.results[0].runs[0].user_ns / 1e8 | round / 10' r.json) s: top five against perf" \
        "$(sort -g gaps | tail -1)" pts most 3
}

wall() {
    cost "$@" | cut -d' ' -f1
}

for part in ${PARTS:-shares slowdown added memory}; do
    case $part in
    shares)
        shares sqlite3 sqlite3 :memory: "$query"
        shares cc1plus g++ -O3 -g -S big.cpp
        shares perl perl -e "$script"
        ;;
    slowdown)
        build spinners.c
        for threads in 1 64; do
            for _ in 1 2 3 4 5 6 7; do
                ratio "$(stepwatch --functions -o r.json ./spinners $threads)" "$(./spinners $threads)"
            done >ratios
            figure "slowdown with $threads threads" "$(median <ratios | awk '{ print 100 * ($1 - 1) }')" % most 3
        done
        ;;
    added)
        build spinners.c
        for _ in 1 2 3; do
            ours=$(wall stepwatch --functions -o r.txt ./spinners 1)
            alone=$(wall ./spinners 1)
            theirs=$(wall sh -c 'perf record -q -N -e cpu-clock -F 400 --call-graph dwarf -o perf.data ./spinners 1 &&
                perf report -i perf.data --stdio 2>/dev/null')
            jq -n "($ours - $alone) / ($theirs - $alone)"
        done >ratios
        figure "time added, over that of perf record and report" "$(median <ratios)" x most 0.25
        ;;
    memory)
        build stacks.c -I"$BUILD_DIR" -I"$SOURCE_DIR"/{lib,bin} "$BUILD_DIR"/.libs/lib{command,core}.a -lm
        figure "an hour's samples, nearly all stacks distinct" "$(cost ./stacks | cut -d' ' -f2)" MiB most 100
        ;;
    esac
done

#!/usr/bin/env bash
# How soon `stepwatch bench` gives a right verdict, beside hyperfine, and how often a wrong one.
# PARTS picks among speed, idle and loaded; TRIALS is the number of pairs of identical commands.
# shellcheck source=bench/figures.bash
. "$SOURCE_DIR/bench/figures.bash"
build work.c
parts=${PARTS:-speed idle loaded}
trials=${TRIALS:-200}

milliseconds() {
    local start=${EPOCHREALTIME/[.,]/}
    "$@" >/dev/null 2>&1
    echo $(((${EPOCHREALTIME/[.,]/} - start) / 1000))
}

verdict() {
    jq -r '.comparisons[0].verdict' report.json
}

# speed TITLE FASTER SLOWER
speed() {
    local i right=0 peer
    rm -f ours
    for ((i = 0; i < 9; i++)); do
        milliseconds stepwatch bench -o report.json "$2" "$3" >>ours
        [ "$(verdict)" != slower ] || right=$((right + 1))
    done
    peer=$(milliseconds hyperfine "$2" "$3")
    awk -v title="$1" -v ours="$(median <ours)" -v peer="$peer" -v right="$right" 'BEGIN {
        printf "  %-34s %5d ms, hyperfine %5d ms: %5.1f x sooner, %d of 9 right   target 4  %s\n",
            title, ours, peer, peer / ours, right, (peer >= 4 * ours && right == 9 ? "met" : "MISSED") }'
}

# With no margin nothing ends as `same`, so that every look up to the last round can go wrong.
false_alarms() {
    local i wrong=0
    for ((i = 0; i < trials; i++)); do
        stepwatch bench --margin 0 --max-runs 60 -o report.json './work 0' './work 0' >/dev/null
        case $(verdict) in faster | slower) wrong=$((wrong + 1)) ;; esac
    done
    printf '  %-34s %d of %d called faster or slower   target 1%%  %s\n' "$1" "$wrong" "$trials" \
        "$([ $((100 * wrong)) -le "$trials" ] && echo met || echo MISSED)"
}

if [[ $parts == *speed* ]] && command -v hyperfine >/dev/null; then
    steps=$(./work calibrate)
    speed "10 ms of computing, and 5% more" "./work $steps" "./work $((steps * 105 / 100))"
    speed "10 ms of sleep, and 5% more" "sleep 0.01" "sleep 0.0105"
elif [[ $parts == *speed* ]]; then
    echo "  time to a verdict skipped: needs hyperfine"
fi
[[ $parts != *idle* ]] || false_alarms "identical commands, idle"
if [[ $parts == *loaded* ]]; then
    load=()
    trap 'kill "${load[@]}"' EXIT
    for ((cpu = 0; cpu < $(getconf _NPROCESSORS_ONLN); cpu++)); do
        ./work bursts &
        load+=($!)
    done
    false_alarms "identical commands, loaded"
fi

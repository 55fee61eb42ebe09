#!/usr/bin/env bash
# Many runs of an empty static program beside hyperfine, and the memory reading of /bin/true.
# shellcheck source=bench/figures.bash
. "$SOURCE_DIR/bench/figures.bash"
export LD_LIBRARY_PATH=''
echo 'int main(void) { return 0; }' | $CC -O2 -static -x c - -o empty

if command -v hyperfine >/dev/null; then
    for _ in {1..9}; do
        for tool in hyperfine 'stepwatch bench'; do
            start=$EPOCHREALTIME
            $tool -N --runs 2000 --style none --export-json out.json ./empty >/dev/null 2>&1
            jq -n "($EPOCHREALTIME - $start) * 1e3" >>"${tool% *}.all"
            jq '.results[0].median * 1e6' out.json >>"${tool% *}.median"
        done
    done
    figure "2,000 runs, $(hyperfine --version)" "$(median <hyperfine.all)" ms
    figure "2,000 runs, stepwatch" "$(median <stepwatch.all)" ms most "$(median <hyperfine.all)"
    figure "their median, hyperfine" "$(median <hyperfine.median)" us
    figure "their median, stepwatch" "$(median <stepwatch.median)" us most "$(median <hyperfine.median)"
else
    echo "  hyperfine is not installed"
fi

stepwatch bench -N --runs 100000 --style none -o runs.json /bin/true >/dev/null 2>&1

# The kernel's count of this program is off by up to 128 KiB in a rare run, for GNU time too, so the
# highest says little. A mean shows one more page in a quarter of the runs.
read -r first last < <(jq -r '[.results[0].runs[].max_rss_bytes / 1024] |
    "\(.[:1000] | add / 1000) \(.[-1000:] | add / 1000)"' runs.json)
if gnu_time=$(type -P time); then
    peer=$(for _ in {1..101}; do "$gnu_time" -f %M /bin/true 2>&1; done | median)
    figure "memory reading, GNU time" "$peer" KiB
    peer=$((peer * 115 / 100))
fi
figure "mean reading, first 1,000 of 100,000 runs" "$first" KiB ${peer:+most "$peer"}
figure "mean reading, last 1,000" "$last" KiB most "$(jq -n "$first + 1")"

#!/usr/bin/env bash
# What --processes adds to each process, beside strace, and its memory for 100,000 processes.
# shellcheck source=bench/figures.bash
. "$SOURCE_DIR/bench/figures.bash"
export LD_LIBRARY_PATH=''
echo 'int main(void) { return 0; }' | $CC -O2 -static -x c - -o empty
$CC -O2 -D_GNU_SOURCE "$SOURCE_DIR/bench/spawner.c" -o spawner

for _ in {1..9}; do
    ./spawner 300 >>plain
    stepwatch --processes -o r.json -- ./spawner 300 >>traced
    strace -f --seccomp-bpf -e trace=process -o /dev/null ./spawner 300 >>straced
done
added() {
    jq -n "$(median <"$1") - $(median <plain)"
}
figure "a process, untimed" "$(median <plain)" us
figure "added by strace -f --seccomp-bpf -e trace=process" "$(added straced)" us
figure "added by --processes" "$(added traced)" us most "$(ratio "$(added straced)" 2)"

read -r _ mib < <(cost stepwatch --processes -o r.json -o r.html -- ./spawner 100000 500)
figure "100,000 different commands of 500 bytes" "$mib" MiB most 100

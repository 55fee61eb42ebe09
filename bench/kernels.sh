#!/usr/bin/env bash
# What --gpu adds to a launch, and how soon the report follows. The figures of a real GPU come from
# gpu.sh.
# shellcheck source=bench/figures.bash
. "$SOURCE_DIR/bench/figures.bash"
# shellcheck source=tests/gpu.bash
. "$SOURCE_DIR/tests/gpu.bash"

difference() {
    awk -v a="$(median <"$1")" -v b="$(median <"$2")" 'BEGIN { print a - b }'
}

if [ "$(configured have_opencl)" = yes ] && stepwatch clocks | grep -q 'opencl .*  usable'; then
    build layer.c -lOpenCL
    # On one core, a driver that runs on the CPU takes the same time from run to run.
    export POCL_MAX_PTHREAD_COUNT=1
    for _ in 1 2 3 4 5 6 7 8 9; do
        taskset -c 0 ./layer >>bare.ns
        taskset -c 0 ./layer events >>events.ns
        traced taskset -c 0 ./layer >>traced.ns
    done
    figure "a short OpenCL kernel" "$(median <bare.ns)" ns
    figure "added by asking for its event and reading it" "$(difference events.ns bare.ns)" ns
    figure "added by --gpu" "$(difference traced.ns bare.ns)" ns
    figure "the one over the other" "$(ratio "$(difference traced.ns bare.ns)" "$(difference events.ns bare.ns)")" x most 1.15
else
    echo "  OpenCL skipped: needs its headers and a driver"
fi

if has_cupti_headers; then
    CFLAGS=-O2 fake_cupti
    include=$(configured CUDA_INCLUDE)
    build ../tests/programs/cupti_cases.c -idirafter "$include" -ldl
    $CC -O2 -shared -fPIC -idirafter "$include" "$SOURCE_DIR/tests/gpu/discard.c" "$FAKE_CUPTI" \
        -Wl,-rpath,"${FAKE_CUPTI%/*}" -o discard.so
    for _ in 1 2 3 4 5; do
        CUDA_INJECTION64_PATH=$PWD/discard.so ./cupti_cases million | cut -d ' ' -f 3 >>discarding
        traced ./cupti_cases million >said
        reported=$EPOCHREALTIME
        read -r _ _ launch ended <said
        echo "$launch" >>tracing
        awk -v a="$reported" -v b="$ended" 'BEGIN { print 1000 * (a - b) }' >>delays
    done
    figure "a test CUPTI's launch: --gpu less discarding" "$(difference tracing discarding)" ns
    figure "from a million kernels' end to the report" "$(median <delays)" ms most 100
else
    echo "  CUDA skipped: needs CUPTI's headers of CUDA 13"
fi

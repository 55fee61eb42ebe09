# Helpers for the GPU, connector and language tests.

# Drivers, the test one too, keep their objects to the end.
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0

# configured NAME: the value that configure gave a make variable.
configured() {
    sed -n "s/^$1 = //p" "$BUILD_DIR/Makefile"
}

needs_toolkit() {
    [ -n "$(configured CUDA_INCLUDE)" ] || skip "needs the CUDA Toolkit"
}

# fake_driver DIRECTORY [FLAG...]: builds the test driver there.
fake_driver() {
    mkdir -p "$1"
    # shellcheck disable=SC2086 # several flags
    $CC $CFLAGS -Wall -Wextra -Werror -O1 -shared -fPIC -pthread -Wl,-soname,libcuda.so.1 "${@:2}" \
        "$SOURCE_DIR/tests/programs/fake_cuda.c" -o "$1/libcuda.so.1"
}

# timed COMMAND...: runs it, with a report in r.json.
timed() {
    stepwatch -o r.json -- "$@"
}

# device PATH CALLS MILLISECONDS: in r.json, the device timed every call of this region.
device() {
    holds r.json "region(\"$1\") | .count == $2 and .device_count == $2
        and .device_ns == $3 * 1000000 and .device_lost == null"
}

# because TEXT: r.json gives this as a reason for a missing device time.
because() {
    holds r.json "note(\"no_device_time\") | any(.subject | contains(\"$1\"))"
}

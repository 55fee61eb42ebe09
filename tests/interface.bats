#!/usr/bin/env bats
# The library's header and symbols.
load helper
load gpu

# in_each_language COMMAND...: runs it with a compiler and its flags as further arguments.
in_each_language() {
    local compiler level
    for compiler in "$CC -std=c89" "$CC -std=c11" "$CXX -xc++ -std=c++98" "$CXX -xc++ -std=c++17" \
        'clang -std=c89' 'clang -xc++ -std=c++98'; do
        command -v "${compiler%% *}" >/dev/null || continue
        for level in -O0 -O2; do
            # shellcheck disable=SC2046,SC2086
            "$@" $compiler $level -Wall -Wextra -pedantic -Wshadow -Werror $(pkg-config --cflags stepwatch)
        done
    done
}

run_namesakes() {
    "$@" -fno-exceptions -c "$SOURCE_DIR/tests/programs/namesakes.c"
    # shellcheck disable=SC2046,SC2086
    $CC $CFLAGS $LDFLAGS namesakes.o $(pkg-config --libs stepwatch)
    stepwatch -o r.json ./a.out
    holds r.json 'paths == ["all", "all/member"] and region("all/member").work.amount == 1'
}

@test "the header leaves a program's names alone, in C89 and C++98 too" {
    in_each_language run_namesakes
}

compile_with_cuda() {
    "$@" -c -Dinline=__inline__ -DWITH_CUDA -DCUDA_API_PER_THREAD_DEFAULT_STREAM -isystem "$(configured CUDA_INCLUDE)" \
        "$SOURCE_DIR/tests/programs/namesakes.c"
    nm namesakes.o | grep -q 'U stepwatch_gpu_closing_'
}

@test "and CUDA's, while its direct calls that destroy a context collect first" {
    needs_toolkit
    needs nm
    in_each_language compile_with_cuda
}

@test "each public symbol is listed by name, in the node of its release" {
    needs nm
    run -1 grep 'stepwatch_.*\*' "$SOURCE_DIR/lib/libstepwatch.map"
    nm -D --defined-only "$STAGE_LIBDIR/libstepwatch.so" | grep -o 'stepwatch_.*' | sort >exported
    grep -q @@ exported || skip "needs symbol versions"
    nm -g --defined-only "$STAGE_LIBDIR/libstepwatch.a" | grep -o ' stepwatch_[a-z_0-9]*$' | tr -d ' ' | sort >defined
    sed 's/@.*//' exported | sort | diff defined -
    [ "$(grep -c '@@STEPWATCH_0$' exported)" -eq 43 ]
    [ -e "$SOURCE_DIR/debian" ] || return 0
    sed -n 's/^ \(stepwatch_.*\)@\(.*\) .*/\1@@\2/p' "$SOURCE_DIR/debian/libstepwatch0.symbols" | sort | diff exported -
}

@test "measuring touches no more of a struct than its caller has, and zeroes what is unknown" {
    cat >sizes.c <<'END'
#include <stepwatch.h>
#include <string.h>
static void nothing(void *unused) { (void)unused; }
int main(void)
{
    stepwatch_measure_options options = {.calls = 5, .warmup_seconds = -1, .work = -1};
    struct { stepwatch_measurement known; long later; } result = {.known.mean = -7, .later = 1};

    if (stepwatch_measure_sized_("", nothing, 0, &options, offsetof(stepwatch_measure_options, work),
                                 &result.known, offsetof(stepwatch_measurement, mean)) ||
        result.known.calls != 5 || result.known.mean != -7)
        return 1;
    options.work = 2;
    if (stepwatch_measure_sized_("", nothing, 0, &options, sizeof options, &result.known, sizeof result) ||
        result.later)
        return 2;

    __typeof__(stepwatch_measure) *volatile plain = stepwatch_measure;

    result.later = 1;
    result.known.throughput = 0;
    return plain("", nothing, 0, &options, &result.known) || !(result.known.throughput > 0) || !result.later;
}
END
    build sizes.c
    sizes
}

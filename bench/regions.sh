# Regions and timers beside two bare counter reads, and beside Tracy where it is installed.
build regions.c
stepwatch -o /dev/null ./regions
./regions off
stepwatch -o /dev/null ./regions memory

build ordering.c
stepwatch -o /dev/null ./ordering

echo "  linked statically:"
build regions.c "$STAGE_LIBDIR/libstepwatch.a" -Wl,--as-needed
stepwatch -o /dev/null ./regions

# TRACY_PREFIX holds include/tracy and lib/libTracyClient.so. Tracy announces itself on the network,
# so it runs only in a network namespace of its own.
tracy=${TRACY_PREFIX:-${CONDA_PREFIX:-/usr}}
if [ ! -d "$tracy/include/tracy" ]; then
    echo "  Tracy: not installed (set TRACY_PREFIX)"
elif ! unshare -rn ip link set lo up 2>/dev/null; then
    echo "  Tracy: skipped, for lack of a private network namespace"
else
    $CXX -O2 -DTRACY_ENABLE -DTRACY_IMPORTS -I"$tracy/include/tracy" "$SOURCE_DIR/bench/tracy.cpp" \
        -L"$tracy/lib" -Wl,-rpath,"$tracy/lib" -lTracyClient -pthread -o tracy
    TRACY_NO_SYS_TRACE=1 TRACY_ONLY_IPV4=1 unshare -rn sh -c 'ip link set lo up && exec ./tracy'
fi

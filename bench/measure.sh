#!/usr/bin/env bash
# stepwatch_measure beside Google Benchmark.
# Asked outside the staged root, which is only for stepwatch's own paths.
if ! peer=$(PKG_CONFIG_SYSROOT_DIR='' pkg-config --cflags --libs benchmark 2>/dev/null); then
    echo "  skipped: needs Google Benchmark"
    exit
fi
read -ra flags <<<"$peer"
CC=$CXX build measure.cpp "${flags[@]}"
./measure

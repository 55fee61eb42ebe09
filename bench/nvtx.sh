#!/usr/bin/env bash
# The cost of NVTX ranges in a program that does not link libstepwatch.
headers=$(sed -n 's/^CUDA_INCLUDE = //p' "$BUILD_DIR/Makefile")
if [ -z "$headers" ]; then
    echo "  skipped: needs the CUDA Toolkit's headers"
    exit
fi
$CC -O2 -isystem "$headers" "$SOURCE_DIR/bench/nvtx.c" -o nvtx -ldl
stepwatch -o report.json -- ./nvtx
grep -q '"solver:precondition"' report.json

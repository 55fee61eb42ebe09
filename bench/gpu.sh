#!/usr/bin/env bash
# The cost of a GPU region: on the first OpenCL device, and on a CUDA one.
if grep -q '^have_opencl = yes' "$BUILD_DIR/Makefile" &&
    stepwatch clocks | grep -q 'opencl .*  usable'; then
    build opencl.c -lOpenCL
    stepwatch -o report.json -- ./opencl
else
    echo "  OpenCL skipped: needs its headers and a driver"
fi

nvcc=$(sed -n 's/^NVCC = //p' "$BUILD_DIR/Makefile")
if [ -n "$nvcc" ] && stepwatch clocks | grep -q 'cuda .*  usable'; then
    NVCC=$nvcc "$SOURCE_DIR/tests/gpu/check-cuda"
else
    echo "  CUDA skipped: needs the toolkit and a GPU"
fi

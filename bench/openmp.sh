# Regions in OpenMP teams, with the compiler's runtime and with LLVM's where that is installed.
build openmp.c -fopenmp
OMP_WAIT_POLICY=passive stepwatch -o /dev/null ./openmp

if command -v clang >/dev/null && CC=clang build openmp.c -fopenmp 2>/dev/null; then
    echo "  with Clang and libomp:"
    OMP_WAIT_POLICY=passive stepwatch -o /dev/null ./openmp
fi

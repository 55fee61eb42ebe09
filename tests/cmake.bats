#!/usr/bin/env bats
# find_package(stepwatch) on an install that is not where it was configured to be.
load helper

# finds ARGUMENTS [CMAKE_OPTION...]: configures a project that calls find_package(stepwatch ARGUMENTS).
finds() {
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.19)
project(user ${languages:-NONE})
find_package(stepwatch $1 REQUIRED NO_DEFAULT_PATH PATHS "${package:-$STAGE_LIBDIR/cmake/stepwatch}")
${targets:-}
END
    rm -rf build
    cmake -B build "${@:2}"
}

@test "a program builds through a link to the package, found twice" {
    needs cmake
    ln -s "$STAGE_LIBDIR" elsewhere
    package=$PWD/elsewhere/cmake/stepwatch languages=C targets="find_package(stepwatch REQUIRED)
        add_executable(solver \"$SOURCE_DIR/examples/solver.c\")
        target_link_libraries(solver stepwatch::stepwatch)" finds ''
    cmake --build build
    LD_LIBRARY_PATH='' stepwatch -o r.json build/solver
    holds r.json 'region("solve/smooth").count == 200'
}

@test "versions and pointer sizes are checked" {
    needs cmake
    version=$(pkg-config --modversion stepwatch)
    finds "$version EXACT"
    finds "${version%%.*}.0"
    finds "0...$version"
    run ! finds "0...<$version"
    run ! finds "$version.1"
    run ! finds 99
    run ! finds '' -DCMAKE_SIZEOF_VOID_P=2
    contains "$output" "byte pointers"
}

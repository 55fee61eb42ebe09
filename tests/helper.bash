# Loaded by every bats file. `make check` puts an installed copy of stepwatch on the PATH.
bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# build SOURCE [FLAG...]: builds a C or C++ file of tests/programs, or any path, as a user would.
# The program is then on the PATH for the rest of the bats file.
PATH=$BATS_FILE_TMPDIR:$PATH
build() {
    local source=$1 compiler=$CC flags
    shift
    [ -e "$source" ] || source=$SOURCE_DIR/tests/programs/$source
    [[ $source != *.cpp ]] || compiler=$CXX
    read -ra flags <<<"$CFLAGS $LDFLAGS $(pkg-config --cflags --libs stepwatch)"
    $compiler -Wall -Wextra -Werror -D_GNU_SOURCE -pthread "$source" \
        -o "$BATS_FILE_TMPDIR/$(basename "${source%.*}")" "$@" "${flags[@]}"
}

# holds FILE CONDITION: a jq condition on a report. In it, `run` is the first run, `region("a/b")` one
# of its regions, `paths` all their paths, and `note("kind")` its notes of that kind.
holds() {
    jq -e 'def run: .results[0].runs[0];
        def region($path): run.regions | map(select(.path | join("/") == $path))[0];
        def paths: [run.regions[].path | join("/")];
        def note($kind): run.notes // [] | map(select(.kind == $kind));
        '"$2" "$1" >/dev/null && return
    echo "not true of $1: $2"
    head -c 6000 "$1"
    return 1
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] && return
    printf 'missing: %s\nfrom: %s\n' "$2" "$1"
    return 1
}

# eventually COMMAND...: waits up to 30 seconds for it to succeed.
eventually() {
    local tries
    for ((tries = 0; tries < 1500; tries++)); do
        "$@" && return
        sleep 0.02
    done
    return 1
}

# needs COMMAND...: skips the test, visibly, unless these are installed.
needs() {
    local name
    for name; do
        command -v "$name" >/dev/null || skip "needs $name"
    done
}

is_linux_build() {
    grep -q 'OS_LINUX_TRUE"]=""' "$BUILD_DIR/config.status"
}

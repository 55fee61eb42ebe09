# What tests/cross and tests/cross-windows share. They set host and compiler.
# shellcheck disable=SC2034,SC2154
native=$(realpath "$1")
target=$2
cd "$(dirname "$0")/.." || exit
source_dir=$PWD
work=$PWD/_build-cross/$target

status=0
check() {
    local name=$1
    shift
    if "$@" >"$work/check.log" 2>&1; then
        echo "PASS: $target: $name"
    else
        echo "FAIL: $target: $name"
        tail -n 40 "$work/check.log"
        status=1
        return 1
    fi
}

# dependency NAME DIRECTORY...: builds these parts of it into deps/, unless that was done.
dependency() (
    local name=$1 part
    shift
    [ ! -e "deps/lib/pkgconfig/$name.pc" ] || return 0
    mkdir -p "$name" && cd "$name" || return
    "../../sources/$name/configure" --host="$host" --prefix="$work/deps" CC="$compiler" \
        CFLAGS=-O1 --disable-shared --disable-dependency-tracking --disable-subunit \
        --disable-build-docs || return
    for part; do
        make -C "$part" install || return
    done
    make install-data-am && rm -f ../deps/lib/*.la || return
    # Debian's packaging, which is not run here, adds a library of that name.
    sed -i 's/-lcheck_pic/-lcheck/' "../deps/lib/pkgconfig/$name.pc"
)

# reopens FILE STEPWATCH...
reopens() {
    local file=$1
    shift
    "$@" report --as json "$file" >again.json &&
        diff <(jq -S . "$file") <(jq -S 'del(.results[].merged)' again.json)
}

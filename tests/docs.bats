#!/usr/bin/env bats
# The examples in the man pages, the README and docs/ work, and the pages cover the interface.
load helper

setup_file() {
    build "$SOURCE_DIR/examples/solver.c"
}

# Writes each marked example to PAGE-N.c or PAGE-N.sh. The mark is a comment on the line before:
# "compile" for a C program, "run" for commands. Where some lines begin with "$ ", only they run.
extract() {
    awk 'function unescape(text) {
            gsub(/\\-/, "-", text); gsub(/\\\(aq/, "\047", text); gsub(/\\\(dq/, "\"", text)
            gsub(/\\\(ga/, "`", text); gsub(/\\\(ha/, "^", text); gsub(/\\\(ti/, "~", text)
            gsub(/\\&|\\f[BIRP]/, "", text); gsub(/\\e/, "\\", text)
            return text
        }
        /^(\.\\"|<!--) (run|compile)( -->)?$/ {
            page = FILENAME; sub(/.*\//, "", page)
            file = page "-" FNR ($2 == "run" ? ".sh" : ".c"); inside = 0; prompted = 0; next
        }
        file && /^(\.EX|\.EE|```)/ { if (inside++) { close(file); file = "" } next }
        file && inside {
            line = FILENAME ~ /\.md$/ ? $0 : unescape($0)
            if (file ~ /\.sh$/ && sub(/^\$ /, "", line)) prompted = 1
            else if (prompted && !continued && !sub(/^> /, "", line)) next
            continued = line ~ /\\$/
            print line > file
        }' "$SOURCE_DIR"/man/*.[1-8] "$SOURCE_DIR/README.md" "$SOURCE_DIR"/docs/*.md
}

@test "the C examples build and run" {
    extract
    for source in *.c; do
        echo "$source"
        build "$PWD/$source" -lm
        stepwatch -o r.json "${source%.c}"
        holds r.json 'run.notes == null and all(run.regions[]; .unfinished == 0)'
    done
}

@test "the shell examples run" {
    [[ $CFLAGS != *-fsanitize* ]] || skip "they compile without the sanitizer"
    extract
    for script in *.sh; do
        echo "$script"
        mkdir "$script.d"
        cp "$BATS_FILE_TMPDIR/solver" "$SOURCE_DIR/examples/solver.c" "$script.d"
        (cd "$script.d" && bash -e "../$script" </dev/null)
    done
}

@test "the header, the exported symbols and section 3 name the same functions" {
    needs nm
    nm -D --defined-only "$STAGE_LIBDIR/libstepwatch.so" |
        sed -n 's/.* T \(stepwatch_[a-z_]*[a-z]\)\(@.*\)\{0,1\}$/\1/p' | sort >exported
    tr '\n' ' ' <"$SOURCE_DIR/lib/stepwatch.h" | grep -o 'STEPWATCH_\(API\|HOT\)_ [a-z][^;(#]*(' |
        sed -n 's/.*\(stepwatch_[a-z_]*[a-z]\)($/\1/p' | sort -u >declared
    find "$STAGE_MANDIR/man3" -name 'stepwatch_*' | sed 's|.*/||; s/\.3$//' | sort >documented
    [ -s exported ]
    diff declared exported
    diff documented exported
}

@test "every page is installed, and every page that one refers to exists" {
    for page in "$SOURCE_DIR"/man/*.[1-8]; do
        ls "$STAGE_MANDIR/man${page##*.}/${page##*/}"
    done
    sed -n 's/\\-/-/g; s/^\.BR \(stepwatch[a-z_+-]*\) (\([1-8]\)).*/man\2\/\1.\2/p' "$SOURCE_DIR"/man/*.[1-8] |
        sort -u | (cd "$STAGE_MANDIR" && xargs ls)
}

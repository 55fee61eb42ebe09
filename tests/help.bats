#!/usr/bin/env bats
# The parser, --help, the man pages and the completions name the same options.
load helper

# rows SUBCOMMAND: of the completions' table.
rows() {
    grep "^$1|" "$SOURCE_DIR/completion/options"
}

subcommands() {
    rows subcommand | cut -d '|' -f 3
}

# call SUBCOMMAND ARG...
call() {
    if [ "$1" = run ]; then stepwatch "${@:2}"; else stepwatch "$@"; fi
}

completed() {
    rows "$1" | awk -F '|' '$3 { print "--" $3 } $2 { print "-" $2 }' | sort
}

# The options in some lines of text.
options_in() {
    tr -c 'a-zA-Z0-9-' '\n' | grep -E '^(-[a-zA-Z]|--[a-z][a-z-]*)$' | sort -u
}

in_help() {
    call "$1" --help | sed -n '/^  *-/,/^Subcommands/p' | grep '^ ' | options_in
}

options_section() {
    local page=stepwatch-$1.1
    [ "$1" != run ] || page=stepwatch.1
    awk '/^\.SH/ { inside = $2 == "OPTIONS" } inside' "$STAGE_MANDIR/man1/$page" |
        sed 's/\\-/-/g; s/\\f[BIRP]/ /g'
}

# Those with an entry of their own, and those of ours that another's entry describes.
in_manual() {
    {
        options_section "$1" | awk 'tag { print } { tag = /^\.T[PQ]/ }'
        options_section "$1" | options_in | comm -12 - <(completed "$1")
    } | options_in
}

with_options() {
    echo run bench report compare clocks
}

@test "--help, stepwatch(1) and the completions have every subcommand" {
    grep -o '{"[a-z]*", [a-z]*_main}' "$SOURCE_DIR/bin/cmd/subcommands.c" | cut -d '"' -f 2 | sort >parsed
    subcommands | sort | diff parsed -
    for name in $(subcommands); do
        stepwatch --help | sed -n '/^Subcommands/,$p' | grep -w "$name"
        grep -E "stepwatch( |\\\\-)$name" "$STAGE_MANDIR/man1/stepwatch.1"
        contains "$(stepwatch "$name" --help)" "stepwatch $name"
    done
}

@test "--help and the completions have the same options" {
    for name in $(with_options); do
        echo "$name"
        diff <(in_help "$name") <(completed "$name")
    done
}

@test "the man pages and the completions have the same options" {
    for name in $(with_options); do
        echo "$name"
        diff <(in_manual "$name") <(completed "$name")
    done
}

@test "the parser has no option that the completions lack" {
    grep -rhoE '\{"[a-z-]+", (no|required|optional)_argument' "$SOURCE_DIR/bin" | cut -d '"' -f 2 | sort -u >parsed
    for name in $(with_options); do rows "$name"; done | cut -d '|' -f 3 | grep . | sort -u | diff parsed -
}

@test "each option is parsed, and takes a value if the completions say so" {
    for name in $(with_options); do
        while IFS='|' read -r _ short long value _; do
            echo "$name --$long"
            if [ -z "$value" ]; then
                for option in ${long:+"--$long"} ${short:+"-$short"}; do
                    call "$name" "$option" --help | grep -E '^(Usage: )?stepwatch ' >/dev/null
                done
                continue
            fi
            for option in "--$long" ${short:+"-$short"}; do
                run -125 call "$name" "$option"
                contains "$output" "$option needs a value"
            done
            [[ $value == [[:upper:]]* ]] || for choice in $value; do
                call "$name" "--$long" "${choice/%:/:a}" --help >/dev/null
            done
        done < <(rows "$name")
    done
}

@test "each --help fits a screen, and has examples before its options" {
    for name in run $(subcommands); do
        call "$name" --help >help.txt
        echo "$name: $(wc -l <help.txt) lines, $(wc -L <help.txt) columns"
        [ "$(wc -l <help.txt)" -le 40 ]
        [ "$(wc -L <help.txt)" -le 80 ]
        sed '/^  *-/,$d' help.txt | head -n 12 | grep -E '^  ([^ ].*)?stepwatch '
    done
}

@test "a mistyped option gets a suggestion" {
    for name in $(with_options); do
        for long in $(rows "$name" | cut -d '|' -f 3 | grep '....'); do
            run -125 call "$name" "--${long:1:1}${long:0:1}${long:2}"
            contains "$output" "did you mean --$long?"
        done
    done
}

@test "a mistyped subcommand gets a suggestion" {
    for name in $(subcommands); do
        run -127 stepwatch "${name:1:1}${name:0:1}${name:2}"
        contains "$output" "stepwatch $name"
    done
}

#!/usr/bin/env bats
# The installed completions, in the shells themselves.
load helper

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD XDG_DATA_HOME=$PWD/.data XDG_CONFIG_HOME=$PWD/.config TERM=vt100 LC_ALL=C
    mkdir .bin
    touch 'saved run.json' zebra.txt
    printf '#!/bin/sh\n' >.bin/wrapped-tool
    chmod +x .bin/wrapped-tool
    PATH=$PWD/.bin:$PATH
    cases >.cases
}

installed() {
    find "$STAGE" -type f -name "$1" ! -path '*/bin/*'
}

# What is typed after "stepwatch ", and after a bar the last word once Tab has been pressed.
cases() {
    cat <<'END'
cloc|clocks
wrapped-t|wrapped-tool
-- wrapped-t|wrapped-tool
-v --timeout 3s wrapped-t|wrapped-tool
-o report wrapped-t|wrapped-tool
-o zeb|zebra.txt
-vo zeb|zebra.txt
--output=zeb|--output=zebra.txt
--as mar|markdown
--as=mar|--as=markdown
--timeout zeb|zeb
wrapped-tool --own|--own-option
-- wrapped-tool --own|--own-option
-vo out --as=json -f a:b -- wrapped-tool --own|--own-option
--as=json wrapped-tool --timeo|--timeo
-- wrapped-tool --timeo|--timeo
-- cat zeb|zebra.txt
-- report --fla|--fla
region link -- wrapped-t|wrapped-tool
region link -- wrapped-tool --own|--own-option
region link wrapped-tool --own|--own-option
step zeb|zeb
report sav|saved run.json
report --sort imb|imbalance
report a.json --fla|--flat
report --timeo|--timeo
compare old.json sav|saved run.json
compare --metric mem|memory
bench wrapped-t|wrapped-tool
bench --warmup 3 --prepare wrapped-t|wrapped-tool
END
    # Each option that no other begins like, without its last letter.
    awk -F '|' '/^[a-z]/ && $1 != "subcommand" && $3 { all[++n] = ($1 == "run" ? "" : $1 " ") "--" $3 }
        END {
            for (i = 1; i <= n; i++) {
                typed = substr(all[i], 1, length(all[i]) - 1)
                alike = 0
                for (j = 1; j <= n; j++) alike += index(all[j], typed) == 1
                if (alike == 1) print typed "|" substr(all[i], index(all[i], "--"))
            }
        }' "$SOURCE_DIR/completion/options"
}

# type_into SHELL_COMMAND SETUP: types each case at a terminal. A function takes the place of
# stepwatch, and keeps the last word.
type_into() {
    {
        echo "$2"
        echo 'stepwatch() { for word; do :; done; echo "${word%=}" >>.got; }'
        sed 's/^/stepwatch /; s/|.*/\t/' .cases
        echo exit
    } >.keys
    timeout 300 script -qc "$1" /dev/null <.keys
}

completed_rightly() {
    diff .cases <(cut -d '|' -f 1 .cases | paste -d '|' - .got)
}

@test "bash" {
    needs script
    [ -r /usr/share/bash-completion/bash_completion ] || skip "needs bash-completion"
    type_into "bash --norc -i" ". /usr/share/bash-completion/bash_completion; . '$(installed stepwatch)'; complete -W --own-option wrapped-tool"
    completed_rightly
}

@test "zsh" {
    needs script zsh
    type_into "zsh -f -i" "fpath+=('$(dirname "$(installed _stepwatch)")'); autoload compinit; compinit -u -D; _tool() { compadd -- --own-option }; compdef _tool wrapped-tool"
    completed_rightly
}

# `complete -C` is what Tab calls. fish would also offer the words that only resemble what is typed.
@test "fish" {
    needs fish
    fish --no-config -c 'source $argv[1]
        complete -c wrapped-tool -f -l own-option
        for typed in (string replace -r "\|.*" "" <.cases)
            set last (string split " " -- $typed)[-1]
            set offered (complete -C "stepwatch $typed" | string replace -r "\t.*" "" | string match -- "$last*")
            set -q offered[1]; or set offered $last
            printf "%s\n" (string trim -r -c = -- $offered | sort -u | string join " ")
        end >.got' "$(installed stepwatch.fish)"
    completed_rightly
}

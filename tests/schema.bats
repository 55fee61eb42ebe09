#!/usr/bin/env bats
# The JSON writer, the installed schema and stepwatch-report(5) stay in step.
load helper

SCHEMA=$STAGE_PREFIX/share/stepwatch/report-v1.schema.json
FULL=$SOURCE_DIR/tests/data/report-v1.json

# terms SECTION: "subsection term" for each term that the page explains there.
terms() {
    awk -v want="$1" '/^\.SH/ { on = $2 == want } /^\.SS/ { part = $2 }
        on && tagged { sub(/^\.BR? /, ""); count = split($0, names, / ", " /)
            for (i = 1; i <= count; i++) { gsub(/"/, "", names[i]); print part, names[i] } }
        { tagged = /^\.TP/ }' "$STAGE_MANDIR/man5/stepwatch-report.5" | sort -u
}

declared() {
    jq -r '."$defs" + {report: .} | to_entries[] | "\(.key) \(.value.properties // {} | keys[])"' \
        "$SCHEMA" | sort
}

sources() {
    find "$@" -name '*.c' -exec cat {} + | tr '\n' ' '
}

# validate FILE...: against the schema, made to refuse unknown fields too.
validate() {
    local python
    for python in python3 /usr/bin/python3 ''; do
        [ -n "$python" ] || skip "needs Python's jsonschema"
        "$python" -c 'import jsonschema' 2>/dev/null && break
    done
    jq '(., ."$defs"[] | select(.properties)).additionalProperties = false' "$SCHEMA" >strict.json
    "$python" -c 'import json, sys, jsonschema
for name in sys.argv[1:]:
    jsonschema.validate(json.load(open(name, "rb")), json.load(open("strict.json")))' "$@"
}

@test "the page explains exactly the schema's fields" {
    diff <(declared) <(terms FIELDS)
}

@test "the schema has exactly the writer's fields" {
    code=$(sources "$SOURCE_DIR"/lib/{render/json,model/model}.c)
    {
        grep -oE '(integer|tally|real|string|flag|key|open_list|next_list)\(out, ("", |[0-9], )?"[a-z0-9_]+"' <<<"$code"
        grep -oE 'prefix, "[a-z0-9_]+"' <<<"$code" | sed 'p; s/"/"device_/'
        grep -oE '\{STW_RUN_FIELD\([a-z_]+' <<<"$code" | sed 's/.*(\(.*\)/"\1"/'
        grep -oE '\\"[a-z_]+\\":' <<<"$code" | tr -d '\\:'
        echo '"other_work"'
    } | sed 's/.*"\([a-z0-9_]*\)"$/\1/' | sort -u >written
    diff written <(declared | cut -d' ' -f2 | sort -u)
}

@test "the page explains exactly the kinds of note" {
    grep -A1 STW_NOTE_ "$SOURCE_DIR/lib/model/notes.c" | grep -oE '\{"[a-z_]+' | cut -c3- | sort -u >kinds
    diff kinds <(terms NOTES | cut -d' ' -f2)
}

@test "the page explains exactly the columns" {
    {
        sources "$SOURCE_DIR"/{lib/render/text.c,bin/format/view_ranks.c,bin/format/judge_words.c} |
            grep -oE 'headings\[\] = *\{[^}]*' | grep -o '"[^"]*"' | tr -d '"'
        echo region
    } | sort -u >columns
    diff columns <(terms COLUMNS | cut -d' ' -f2- | sort -u)
}

@test "what every subcommand writes is valid" {
    build act.c
    stepwatch -o run.json -o t.trace.json act begin a work B work rows threads $'\xff' end stray raise 9 || true
    STEPWATCH_OUTPUT=own.json act call a
    stepwatch bench --runs 11 -L n 1,2 -o bench.json 'act many {n}' >/dev/null
    for rank in 0 2; do PMI_RANK=$rank PMI_SIZE=3 stepwatch -o rank.json act call a; done
    stepwatch report rank.*.json -o ranks.json
    stepwatch report --flat "$FULL" -o flat.json
    stepwatch report "$SOURCE_DIR/tests/data/hyperfine.json" -o hyperfine.json
    stepwatch compare run.json ranks.json -o compare.json
    validate {run,own,bench,rank.0,ranks,flat,hyperfine,compare}.json "$FULL"
}

@test "the schema refuses a wrong report" {
    validate "$FULL"
    for change in '.stepwatch_report = 2' '.results[0].runs[0].regions[0].total_ns = -1' \
        'del(.results[0].runs[0].regions[0].path)' '.comparisons[0].verdict = "nice"'; do
        jq "$change" "$FULL" >bad.json
        run -1 validate bad.json
        contains "$output" ValidationError
    done
}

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
    jq -r '."$defs" | to_entries[] | "\(.key) \(.value.properties // {} | keys[])"' \
        "$SCHEMA" | sort
}

# validate FILE...: against the schema, made to refuse unknown fields too.
validate() {
    local python
    for python in python3 /usr/bin/python3 ''; do
        [ -n "$python" ] || skip "needs Python's jsonschema"
        "$python" -c 'import jsonschema' 2>/dev/null && break
    done
    jq '(."$defs"[] | select(.properties)).additionalProperties = false' "$SCHEMA" >strict.json
    "$python" -c 'import json, sys, jsonschema
for name in sys.argv[1:]:
    jsonschema.validate(json.load(open(name, "rb")), json.load(open("strict.json")))' "$@"
}

@test "the page explains exactly the schema's fields" {
    diff <(declared) <(terms FIELDS)
}

@test "the schema is that of the model's tables (or run make schema)" {
    "$BUILD_DIR/tests/schema" | diff - "$SCHEMA"
}

@test "the page explains exactly the kinds of note" {
    diff <("$BUILD_DIR/tests/schema" notes | sort -u) <(terms NOTES | cut -d' ' -f2)
}

@test "each field of the schema is written back as it was read" {
    # A result, its run and its region get each number, flag and text that it lacks.
    jq --slurpfile schema "$SCHEMA" '
        def filled($name): ($schema[0]."$defs"[$name].properties | map_values({"#/$defs/whole": 1,
            "#/$defs/flag": true, "#/$defs/text": "x"}[."$ref" // ""] // empty)) + .;
        {stepwatch_report: 1, results: [{name: "app", runs: [
            {regions: [{path: ["a"], count: 2, total_ns: 2} | filled("region")], rank: 0}
            | filled("run")]} | filled("result")]}' -n >all.json
    stepwatch report all.json -o again.json
    jq -e --slurpfile again again.json '. as $all
        | all(paths(scalars); . as $path | [$all, $again[0] | getpath($path)] | .[0] == .[1])' all.json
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

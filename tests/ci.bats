#!/usr/bin/env bats
# The workflows of docs/ci.md are valid, and their commands work.
load helper

# workflow N: the Nth block of YAML.
workflow() {
    awk -v want="$1" '/^```/ { inside = $0 == "```yaml" && ++count == want; next } inside' \
        "$SOURCE_DIR/docs/ci.md"
}

# repository SECONDS SECONDS: two commits, whose apps sleep so long.
repository() {
    local seconds
    needs git
    git init -q repository
    cd repository || return
    printf 'app: app.sh\n\tcp app.sh app && chmod +x app\n' >Makefile
    for seconds; do
        printf '#!/bin/sh\nexec sleep %s\n' "$seconds" >app.sh
        git add .
        git -c user.name=test -c user.email=test commit -qm "Sleep for $seconds s"
    done
}

github() {
    workflow 1 | sed -n '/name: Build/,$s/^          //p' >../commands
    RUNNER_TEMP=$BATS_TEST_TMPDIR GITHUB_STEP_SUMMARY=$PWD/summary bash -e ../commands
}

gitlab() {
    workflow 2 | sed -n '/^  script:/,/^  allow_failure:/{/- |$/d; s/^    [- ] //p}' >../commands
    CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD^) CI_COMMIT_SHA=$(git rev-parse HEAD) \
        bash -e ../commands
}

@test "actionlint accepts the workflow for GitHub" {
    needs actionlint
    workflow 1 >gate.yml
    actionlint gate.yml
}

@test "the workflow for GitHub fails a slower change, and says so in the summary" {
    repository 0.001 0.1
    run -1 github
    contains "$(head -1 summary)" "**FAILED: wall "
}

@test "the workflow for GitLab passes a quicker change, and leaves its report" {
    repository 0.1 0.001
    run -0 gitlab
    contains "$output" "PASSED: wall "
    contains "$(<report.html)" "PASSED: wall "
}

# Sourced by the scripts that try an install. They end with `exit $status`.
# shellcheck disable=SC2034
status=0

# check NAME COMMAND...: prints PASS, or FAIL and the end of the command's output. The command runs
# in a subshell and stops at its first failure. Bash drops that rule left of || and &&, so a script
# that cannot go on tests $status.
check() {
    local name=$1 output result
    shift
    output=$(
        set -eo pipefail
        "$@" 2>&1 </dev/null
    )
    result=$?
    if [ $result -eq 0 ]; then
        echo "PASS: $subject: $name"
    else
        echo "FAIL: $subject: $name"
        tail -n 40 <<<"$output"
        status=1
    fi
}

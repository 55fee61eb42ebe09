#!/usr/bin/env bats
# Running a command, and where its report goes.
load helper

@test "the report goes to standard error and the command's output is untouched" {
    run --separate-stderr stepwatch -- echo hello
    [ "$status" -eq 0 ]
    [ "$output" = hello ]
    [[ $stderr =~ ^"echo hello"$'\n'"  wall ".*"user ".*"system ".*"cpu ".*"peak memory " ]]
}

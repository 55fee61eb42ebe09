#!/usr/bin/env bash
# What stepwatch, recording and a script's step add to the start of a process.
build startup.c
build one_region.c
echo 'int main(void) { return 0; }' | $CC -O2 -x c - -o empty
stepwatch=$(type -P stepwatch)

# A search of the staged directory for each library is no part of an installed command's start.
if gnu_time=$(type -P time); then
    LD_LIBRARY_PATH='' ./startup wrap "$stepwatch" "$gnu_time"
else
    echo "  GNU time is not installed"
fi
stepwatch -o /dev/null -- ./startup record
LD_LIBRARY_PATH='' stepwatch -o /dev/null -- ./startup step "$stepwatch"

/* Adds an hour's samples of a large C++ program to a profile: 30,000 functions with long names, on
 * stacks of up to 120 frames of which hardly two are the same. */
#include "config.h"

#include <stdio.h>

#include "observe/functions/profile.h"

enum {
    FUNCTIONS = 30000,
    SAMPLES = 370000,
    CALLEES = 4
};

int main(void)
{
    static char symbols[FUNCTIONS][160];
    static struct call_stack stack = {.is_whole = true};
    struct profile profile = PROFILE_EMPTY;
    struct stw_run run;

    for (int i = 0; i < FUNCTIONS; i++)
        snprintf(symbols[i], sizeof symbols[i],
                 "_ZN7project8frontend10class%05d11transformerERKSt6vectorINSt7__cxx1112basic_"
                 "stringIcSt11char_traitsIcESaIcEEESaIS8_EE",
                 i);
    for (uint64_t sample = 0, dice = 1; sample < SAMPLES; sample++) {
        uint64_t function = 0;

        stack.count = 10 + (dice = stw_mix(dice + 1)) % 111;
        for (size_t i = stack.count; i-- > 0;) {
            stack.frames[i] = (struct frame){symbols[function], "libproject.so"};
            function =
                stw_mix(function * CALLEES + 1 + (dice = stw_mix(dice + 1)) % CALLEES) % FUNCTIONS;
        }
        profile_add(&profile, NULL, &stack, 10000000);
    }
    stw_run_init(&run);
    profile_store(&profile, &run);
    return stw_row_children_ns(run.trees[STW_STACKS].root) != profile.total_ns;
}

#include "config.h"

#include "clock/clock.h"

const char *stw_counter_doubt(void)
{
    return "this build has no other clock";
}

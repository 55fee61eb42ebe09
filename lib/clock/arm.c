#include "config.h"

#include "clock/clock.h"
#include "os/os.h"

const char *stw_counter_doubt(void)
{
    if (stw_os_shuns_clock_source("arch_sys_counter"))
        return "the kernel does not keep time by the Arm counter";
    return NULL;
}

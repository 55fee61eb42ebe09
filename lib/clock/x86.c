#include "config.h"

#include <cpuid.h>

#include "clock/clock.h"
#include "os/os.h"

const char *stw_counter_doubt(void)
{
    const unsigned power_management_leaf = 0x80000007;
    const unsigned invariant_tsc = 1U << 8;
    unsigned eax, ebx, ecx, edx;

    if (!__get_cpuid(power_management_leaf, &eax, &ebx, &ecx, &edx) || !(edx & invariant_tsc))
        return "the CPU does not promise a time-stamp counter of constant rate";
    if (stw_os_shuns_clock_source("tsc"))
        return "the kernel does not keep time by the time-stamp counter";
    return NULL;
}

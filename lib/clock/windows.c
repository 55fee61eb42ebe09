/* The system clock of Windows. */
/* lint: --target=x86_64-w64-mingw32 */
#include "config.h"

#include <windows.h>

#include "clock/clock.h"

const char stw_system_clock_name[] = "windows";

uint64_t stw_system_clock_ns(void)
{
    LARGE_INTEGER count, frequency;

    QueryPerformanceFrequency(&frequency);
    QueryPerformanceCounter(&count);

    uint64_t ticks = (uint64_t)count.QuadPart;
    uint64_t hertz = (uint64_t)frequency.QuadPart;

    /* Whole seconds apart, or the product would overflow within the hour. */
    return ticks / hertz * 1000000000U + ticks % hertz * 1000000000U / hertz;
}

uint64_t stw_coarse_clock_ns(void)
{
    return GetTickCount64() * 1000000;
}

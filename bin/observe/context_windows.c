/* lint: --target=x86_64-w64-mingw32 */
#include "config.h"

#include <windows.h>

#include "observe/context.h"
#include "os/os.h"
#include "util/cli.h"

void machine_describe(struct stw_pairs *context)
{
    const char *processor = stw_os_getenv("PROCESSOR_IDENTIFIER");
    DWORD_PTR own, all;
    SYSTEM_INFO system;

    GetSystemInfo(&system);
    context_set_count(context, "cores", (long)system.dwNumberOfProcessors);
    if (processor)
        need(stw_pairs_set(context, "processor", processor));
    if (GetProcessAffinityMask(GetCurrentProcess(), &own, &all) && own) {
        char mask[24];

        snprintf(mask, sizeof mask, "0x%llx", (unsigned long long)own);
        need(stw_pairs_set(context, "affinity", mask));
        context_set_count(context, "usable_cores", __builtin_popcountll(own));
    }
}

double machine_load(void)
{
    return (double)NAN;
}

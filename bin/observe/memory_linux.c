/* A process's memory, from /proc. */
#include "config.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "observe/cpu_time.h"
#include "observe/memory.h"
#include "os/linux.h"

static bool read_resident(int id, struct footprint *footprint)
{
    char *line = stw_linux_read_proc(id, "statm", NULL);
    char *at = line ? strchr(line, ' ') : NULL;
    int64_t page = sysconf(_SC_PAGESIZE);
    int64_t resident = at ? strtoll(at, &at, 10) * page : 0;

    footprint->mapped = at ? strtoll(at, NULL, 10) * page : 0;
    footprint->anonymous = resident - footprint->mapped;
    free(line);
    return resident > 0;
}

static bool read_proportional(int id, struct footprint *footprint)
{
    char *text = stw_linux_read_proc(id, "smaps_rollup", NULL);

    footprint->anonymous = stw_linux_labelled(text, "\nPss_Anon:") * 1024;
    footprint->mapped = stw_linux_labelled(text, "\nPss:") * 1024 - footprint->anonymous;
    free(text);
    return footprint->anonymous > 0;
}

struct memory_reader system_memory_reader(void)
{
    return (struct memory_reader){read_resident, read_proportional, thread_time_ns,
                                  sysconf(_SC_PAGESIZE)};
}

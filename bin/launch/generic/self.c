#include "config.h"

#include "launch/posix/self.h"

void self_adopt_orphans(void)
{
}

void self_set_name(const char *name)
{
    (void)name;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
void self_read_zombie(int pid, int64_t *cpu_ns, int64_t *wait_ns)
{
    (void)pid;
    (void)cpu_ns;
    (void)wait_ns;
}

int64_t self_take_core_wait(void)
{
    return 0;
}

#include "config.h"

#include "launch/posix/self.h"

void self_adopt_orphans(void)
{
}

void self_set_name(const char *name)
{
    (void)name;
}

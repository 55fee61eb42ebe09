/* Without ELF notes only a shared libstepwatch can be found, and loading it does that. */
#include "config.h"

#include "connect/module.h"

const struct stw_bridge *stw_linked_bridge(void)
{
    return NULL;
}

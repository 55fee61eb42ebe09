/* A plug-in for host.c. */
#include <stepwatch.h>

void plugin_work(void);

void plugin_work(void)
{
    STEPWATCH_SCOPE("in the plug-in");
}

/* For systems whose hardware counters stepwatch cannot read. */
#include "config.h"

#include <errno.h>

#include "launch/counters.h"

void counter_open(struct counter *counter, enum stw_counter which)
{
    (void)which;
    counter->error = ENOSYS;
}

void counter_close(struct counter *counter)
{
    (void)counter;
}

const char *counter_explain(int error)
{
    (void)error;
    return "stepwatch reads hardware counters only on Linux";
}

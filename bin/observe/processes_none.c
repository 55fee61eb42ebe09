/* Only Linux can follow processes, and elsewhere --processes is refused before a run. */
#include "config.h"

#include "observe/processes.h"

void processes_open(struct process_reader *reader, struct invocation *invocation)
{
    (void)reader, (void)invocation;
}

void processes_read(struct process_reader *reader)
{
    (void)reader;
}

void processes_lend(struct process_reader *reader, struct stw_run *copy)
{
    (void)reader, (void)copy;
}

void processes_finish(struct process_reader *reader)
{
    (void)reader;
}

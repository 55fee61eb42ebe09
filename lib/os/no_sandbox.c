/* For systems where no filter of system calls is looked for. */
#include "config.h"

#include "os/sandbox.h"

void stw_os_note_sandbox(void)
{
}

bool stw_os_may_open_files(void)
{
    return true;
}

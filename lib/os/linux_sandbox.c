/* Without opening a file, a process can learn that it has seccomp filters, but not how many. Adding
 * one takes no_new_privs or CAP_SYS_ADMIN, so without that flag an old filter is taken to be the
 * only one. */
#include "config.h"

#include <sys/prctl.h>

#include "os/sandbox.h"

static bool was_filtered;

static bool is_filtered(void)
{
    return prctl(PR_GET_SECCOMP, 0, 0, 0, 0) > 0;
}

void stw_os_note_sandbox(void)
{
    was_filtered = is_filtered();
}

bool stw_os_may_open_files(void)
{
    return !is_filtered() || (was_filtered && prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 0);
}

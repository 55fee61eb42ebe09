/* Whether a system call could get this process killed. */
#ifndef STW_SANDBOX_H
#define STW_SANDBOX_H

#include <stdbool.h>

/* Notes a filter of system calls that is there already, such as a container's. Call it at a moment
 * when the process can open files. */
void stw_os_note_sandbox(void);

/* False if the process may have a filter that it lacked then. */
bool stw_os_may_open_files(void);

#endif

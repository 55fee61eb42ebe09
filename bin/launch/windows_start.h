/* Finding a command and making its process, on Windows. */
#ifndef STW_WINDOWS_START_H
#define STW_WINDOWS_START_H

#include "os/windows_api.h"

#include "launch/launch.h"

/* As the last word but one of a command for cmd.exe, it has the last one taken as a whole line. */
#define LINE_FOR_CMD "/s /c"

bool is_cmd(const char *program);

/* Makes the job's process, suspended. `settings` are further NAME=value, each ended by a NUL.
 * `*started_ns` is when that began. Returns 0 or an errno. */
int start_process(const struct job *job, const struct stw_buffer *settings,
                  PROCESS_INFORMATION *process, uint64_t *started_ns);

#endif

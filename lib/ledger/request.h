/* How a process gets its file when it cannot open the run's directory, because it is in a sandbox
 * or its environment was cleared. It asks stepwatch, which sends an open descriptor.
 *
 * stepwatch listens on an abstract socket, which no mount or chroot hides. The name is in the
 * environment, and can also be worked out from the process's ancestors. Both sides check that the
 * other is the same user. Only Linux has this.
 */
#ifndef STW_REQUEST_H
#define STW_REQUEST_H

#include <inttypes.h>

#define STW_ENV_SOCKET "STEPWATCH_SOCKET"

/* Takes stepwatch's PID namespace and its process id. */
#define STW_SOCKET_NAME "stepwatch-%" PRIu64 "-%" PRId64

/* The name of the process between stepwatch and the command. */
#define STW_KEEPER_NAME "stw-keep"

/* A process that stepwatch could not serve maps a memory file of this name, as a sign. */
#define STW_UNREACHED_NAME "stepwatch-unreached"

/* A request is one of these bytes. */
enum stw_request {
    STW_REQUEST_LEDGER = 'l',
    STW_REQUEST_JOURNAL = 'j',
    STW_REQUEST_NOTE = 'n', /* for no file, but a note that this process's regions are missing */
};

/* It stands in for the variables of the environment. */
struct stw_reply {
    uint64_t scope;
    uint64_t most_events;
};

/* The descriptor, or -1. */
int stw_request_file(enum stw_request request, struct stw_reply *reply);

void stw_leave_unreached_sign(void);

#endif

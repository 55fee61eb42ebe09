/* Descriptors that no command inherits, on POSIX systems. */
#ifndef STW_DESCRIPTORS_H
#define STW_DESCRIPTORS_H

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/cli.h"

enum pair_kind {
    PAIR_PIPE,
    PAIR_SOCKETS
};

static inline void open_pair(enum pair_kind kind, int ends[2])
{
    if ((kind == PAIR_PIPE ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) != 0)
        fail("cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

/* Opens a placeholder for each closed standard stream, so that none of our descriptors takes its
 * number. A write to the placeholder fails too, and exec closes it for the command. */
static inline void hold_closed_streams(void)
{
    for (int fd = 0; fd < 3; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/", O_RDONLY | O_CLOEXEC) < 0)
            fail("cannot open /: %s", strerror(errno));
}

#endif

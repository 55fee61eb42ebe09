/* Pairs of descriptors that no command inherits, on POSIX systems. */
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

#endif

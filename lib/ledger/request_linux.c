#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "ledger/request.h"
#include "os/linux.h"
#include "os/os.h"

enum {
    PARENT_FIELD = 4,
    MOST_ANCESTORS = 256,
};

static int receive(int connection, struct stw_reply *reply)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct iovec part = {reply, sizeof *reply};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t size;
    int fd = -1;

    while ((size = recvmsg(connection, &message, MSG_CMSG_CLOEXEC)) < 0 && errno == EINTR)
        continue;
    if (size > 0 && CMSG_FIRSTHDR(&message))
        memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof fd);
    return fd;
}

/* Returns whether anybody listens under this name. */
static bool ask(const char *name, char request, struct stw_reply *reply, int *fd)
{
    struct sockaddr_un address;
    socklen_t size = stw_linux_abstract_address(&address, name);
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool listens = connection >= 0 && connect(connection, (void *)&address, size) == 0;

    if (listens) {
        bool trusted = stw_linux_peer(connection).uid == geteuid();
        /* Another user's stepwatch only needs time to look up this program's name. */
        struct timeval patience = {trusted ? 10 : 0, 200000};

        fcntl(connection, F_SETFL, 0);
        setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
        if (!trusted)
            recv(connection, &request, 1, 0);
        else if (send(connection, &request, 1, MSG_NOSIGNAL) == 1)
            *fd = receive(connection, reply);
    }
    if (connection >= 0)
        close(connection);
    return listens;
}

int stw_request_file(enum stw_request request, struct stw_reply *reply)
{
    const char *known = stw_os_getenv(STW_ENV_SOCKET);
    int fd = -1;

    if (getauxval(AT_SECURE) || (known && ask(known, (char)request, reply, &fd)))
        return fd;

    long pid = getppid();

    for (int i = 0; pid > 1 && i < MOST_ANCESTORS; i++) {
        char *line = stw_linux_read_proc(pid, "stat", NULL);
        bool is_keeper = line && strstr(line, "(" STW_KEEPER_NAME ")");
        char name[64];

        pid = (long)stw_linux_stat_field(line, PARENT_FIELD);
        free(line);
        if (!is_keeper)
            continue;
        snprintf(name, sizeof name, STW_SOCKET_NAME, stw_os_pid_namespace(), (int64_t)pid);
        if (ask(name, (char)request, reply, &fd))
            break;
    }
    return fd;
}

void stw_leave_unreached_sign(void)
{
    int fd = memfd_create(STW_UNREACHED_NAME, MFD_CLOEXEC);

    if (fd >= 0) {
        (void)!mmap(NULL, 1, PROT_NONE, MAP_SHARED, fd, 0);
        close(fd);
    }
}

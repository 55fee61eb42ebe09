/* Reading /proc, and abstract sockets. */
#ifndef STW_OS_LINUX_H
#define STW_OS_LINUX_H

#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/* This process, whose own id means another if /proc belongs to another PID namespace. */
#define STW_LINUX_SELF (-1L)

/* A whole file of a process and a NUL, to free, or NULL. `size` may be NULL. */
char *stw_linux_read_proc(long pid, const char *name, size_t *size);

/* These give 0 for a figure that is not there, and for a NULL text. */

/* Field `number`, as proc(5) counts them, of a process's stat line. */
int64_t stw_linux_stat_field(const char *line, int number);

/* The number after a label such as "\nVmHWM:". */
int64_t stw_linux_labelled(const char *text, const char *label);

/* The CPU time of all of a process's threads, without its children's; -1 if it is gone. For a
 * thread that is on a core, it is as of the last timer tick. */
int64_t stw_linux_cpu_ns(int pid);

/* Returns the size of the address. */
socklen_t stw_linux_abstract_address(struct sockaddr_un *address, const char *name);

/* Who is at the other end. The user is -1 if that cannot be told. */
struct ucred stw_linux_peer(int socket);

#endif

/* Confines itself in the ways that its arguments name, in order, and then records a region. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stepwatch.h>

enum {
    UNAVAILABLE = 77
};

static int kill_on_open(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
#ifdef SYS_open
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_open, 2, 0),
#endif
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog filter = {sizeof code / sizeof *code, code};

    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

int main(int argc, char **argv)
{
    const char *name = "段階";

    setlocale(LC_ALL, "");
    for (int i = 1, status; i < argc; i++) {
        if (strcmp(argv[i], "seccomp") == 0 && kill_on_open())
            return UNAVAILABLE;
        if (strcmp(argv[i], "chroot") == 0 && (chroot("jail") || chdir("/") || setuid(65534)))
            return UNAVAILABLE;
        for (int fd = 3; strcmp(argv[i], "close") == 0 && fd < 1024; fd++)
            close(fd);
        /* The program's own file gets the number of the library's. */
        if (strcmp(argv[i], "reuse") == 0 && dup2(STDOUT_FILENO, 200) < 0)
            return 1;
        if (strcmp(argv[i], "fork") == 0 && fork() == 0)
            name = "child";
        else if (wait(&status) > 0 && status)
            return 1;
    }
    stepwatch_begin(name);
    stepwatch_end(name);
    return 0;
}

/* Records after it has confined itself: confined seccomp|closed|locked|small */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stepwatch.h>

enum {
    EXIT_UNAVAILABLE = 77
};

#define ALLOW(name)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1),                                         \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static void allow_only_what_is_documented(void)
{
#if defined __LP64__ && defined SYS_clone3 && defined SYS_rseq
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        /* As stepwatch(3) lists them. */
        ALLOW(mmap),
        ALLOW(mremap),
        ALLOW(mprotect),
        ALLOW(munmap),
        ALLOW(madvise),
        ALLOW(futex),
        ALLOW(getpid),
        ALLOW(getppid),
        ALLOW(gettid),
        ALLOW(clock_gettime),
        /* For this program's own threads, children and exit. */
        ALLOW(clone),
        ALLOW(clone3),
        ALLOW(rseq),
        ALLOW(set_robust_list),
        ALLOW(rt_sigaction),
        ALLOW(rt_sigprocmask),
        ALLOW(brk),
        ALLOW(getrandom),
        ALLOW(wait4),
        ALLOW(exit),
        ALLOW(exit_group),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        return;
#endif
    exit(EXIT_UNAVAILABLE);
}

/* Enough of them to make the ledger grow. */
static void *call_many(void *outer)
{
    STEPWATCH_SCOPE(outer);
    for (int i = 0; i < 1000; i++) {
        char name[16];

        snprintf(name, sizeof name, "%d", i);
        STEPWATCH_SCOPE(name);
    }
    return NULL;
}

static void fork_and_call(int generations)
{
    int status;

    if (fork() == 0) {
        if (generations > 1)
            fork_and_call(generations - 1);
        call_many("child");
        exit(EXIT_SUCCESS);
    }
    if (wait(&status) < 0 || status != 0)
        abort();
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    pthread_t thread;

    if (strcmp(how, "seccomp") == 0)
        allow_only_what_is_documented();
    for (int fd = 0; fd < 1024 && strcmp(how, "closed") == 0; fd++)
        close(fd);
    if (strcmp(how, "locked") == 0 && mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
        return EXIT_UNAVAILABLE;
    if (strcmp(how, "small") == 0 &&
        setrlimit(RLIMIT_AS, &(struct rlimit){48 << 20, 48 << 20}) != 0)
        return EXIT_UNAVAILABLE;
    for (int i = 0; i < 3; i++)
        fork_and_call(2);
    call_many("parent");
    if (pthread_create(&thread, NULL, call_many, "thread") != 0 || pthread_join(thread, NULL) != 0)
        abort();
    return EXIT_SUCCESS;
}

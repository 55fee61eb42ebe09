/* Makes a child that runs no fork handlers, whose first call is the one named: raw_fork CALL */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stepwatch.h>

/* Enough calls for the next to take the shortest path. */
static void warm_up(void)
{
    for (int i = 0; i < 10000; i++) {
        stepwatch_begin("plain");
        stepwatch_end("plain");
    }
}

static void *call_in_thread(void *unused)
{
    STEPWATCH_SCOPE("thread");
    return unused;
}

static void first_call(const char *call, void *open_scope)
{
    pthread_t thread;

    if (strcmp(call, "end") == 0)
        stepwatch_end("outer");
    if (strcmp(call, "scope_end") == 0)
        stepwatch_sampled_end(open_scope);
    if (strcmp(call, "work") == 0)
        stepwatch_work(1, "B");
    if (strcmp(call, "step") == 0)
        stepwatch_step(NULL);
    if (strcmp(call, "exit") == 0)
        exit(EXIT_SUCCESS);
    if (strcmp(call, "thread") == 0 && pthread_create(&thread, NULL, call_in_thread, NULL) == 0)
        pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    stepwatch_begin("outer");

    void *scope = stepwatch_sampled_begin("sampled", strlen("sampled"));

    warm_up();
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
        first_call(argc > 1 ? argv[1] : "", scope);
        warm_up();
        _exit(EXIT_SUCCESS);
    }

    int status = 1;

    wait(&status);
    warm_up();
    stepwatch_sampled_end(scope);
    stepwatch_end("outer");
    return status != 0;
}

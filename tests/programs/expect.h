/* What the GPU and connector test programs share: a check, and cases picked by name. */
#ifndef EXPECT_H
#define EXPECT_H

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) expect(!!(condition), #condition, __LINE__)
#define CASE(name) #name, name

struct test_case {
    const char *name;
    void (*run)(void);
};

static inline void expect(int holds, const char *text, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: not true: %s\n", line, text);
        _exit(99);
    }
}

static inline void in_threads(int count, void *(*action)(void *), void *argument)
{
    pthread_t threads[16];

    for (int i = 0; i < count; i++)
        EXPECT(pthread_create(&threads[i], NULL, action, argument) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static inline void in_child(void (*action)(void))
{
    int status = -1;
    pid_t child = fork();

    if (child == 0) {
        action();
        exit(EXIT_SUCCESS);
    }
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

/* The list ends with a null name. */
static inline int run_case(const struct test_case *cases, const char *name)
{
    alarm(100); /* a call that waits for a stopped device never returns */
    while (cases->name && name && strcmp(cases->name, name) != 0)
        cases++;
    EXPECT(name && cases->name);
    cases->run();
    return EXIT_SUCCESS;
}

#endif

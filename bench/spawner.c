/* spawner COUNT [WIDTH]: runs ./empty so many times, each with another argument of this width, and
 * prints the microseconds that one run took. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

int main(int argc, char **argv)
{
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    int width = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1;
    double start_us = now_us();
    char word[4096];

    for (long i = 0; i < count; i++) {
        snprintf(word, sizeof word, "%0*ld", width, i);

        /* posix_spawn() would be unfair to strace, which stops at each of its many calls. */
        pid_t pid = fork();
        int status;

        if (pid == 0)
            _exit(execl("./empty", "./empty", word, (char *)NULL));
        if (pid < 0 || waitpid(pid, &status, 0) != pid || status != 0)
            return EXIT_FAILURE;
    }
    printf("%.1f\n", (now_us() - start_us) / (double)count);
    return EXIT_SUCCESS;
}

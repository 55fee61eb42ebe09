/* Timing whole commands against each other, each once in every round. */
#ifndef BENCH_COMMANDS_H
#define BENCH_COMMANDS_H

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

struct bench_command {
    char *const *words; /* the first is a path */
    char *const *environment;
    double median_us;
};

static inline double bench_command_us(const struct bench_command *command)
{
    posix_spawn_file_actions_t actions;
    int status = 1;
    pid_t pid;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

    double start = bench_now_ns();

    if (posix_spawn(&pid, command->words[0], &actions, NULL, command->words,
                    command->environment ? command->environment : environ) == 0)
        waitpid(pid, &status, 0);

    double end = bench_now_ns();

    posix_spawn_file_actions_destroy(&actions);
    if (status) {
        fprintf(stderr, "%s failed\n", command->words[0]);
        exit(EXIT_FAILURE);
    }
    return (end - start) / 1e3;
}

static inline void bench_commands(struct bench_command *commands, size_t count)
{
    enum {
        ROUNDS = 1001,
        MOST_COMMANDS = 8
    };
    static double us[MOST_COMMANDS][ROUNDS];

    /* An order that changes keeps any one command from always following the same other. */
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            size_t i = (round / 2 + (round % 2 ? turn : count - 1 - turn)) % count;

            us[i][round] = bench_command_us(&commands[i]);
        }
    }
    for (size_t i = 0; i < count; i++)
        commands[i].median_us = bench_median(us[i], ROUNDS);
}

#endif

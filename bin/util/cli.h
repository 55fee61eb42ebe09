/* What the subcommands share. */
#ifndef STW_CLI_H
#define STW_CLI_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/internal.h"

enum {
    EXIT_TIMED_OUT = 124,
    EXIT_OWN_FAILURE = 125,
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128, /* plus the signal's number */
};

/* The whole command line. */
int command_main(int argc, char **argv);

/* Each subcommand, with its name in argv[0]. Returns the exit status. */
int run_main(int argc, char **argv);
int script_main(int argc, char **argv);
int bench_main(int argc, char **argv);
int report_main(int argc, char **argv);
int compare_main(int argc, char **argv);
int clocks_main(int argc, char **argv);

/* Whether argv[0] asks for GNU time's ways, which has no subcommands. */
bool is_called_time(const char *program);

/* The subcommand that a mistyped word is closest to, or NULL. */
const char *nearest_subcommand(const char *word);

/* A line on standard error after "stepwatch: ", made safe for a terminal. */
STW_PRINTF(1, 2) void complain(const char *format, ...);

/* Complains and exits with EXIT_OWN_FAILURE. */
STW_PRINTF(1, 2) _Noreturn void fail(const char *format, ...);

_Noreturn void out_of_memory(void);

/* Fails for lack of memory unless `done`. A pointer may be passed. */
static inline void need(bool done)
{
    if (!done)
        out_of_memory();
}

/* As getopt_long(), but fails at a bad option, with a suggestion. `letters` may begin with `+`.
 * `subcommand` is NULL for a run. */
int next_option(int argc, char **argv, const char *letters, const struct option *options,
                const char *subcommand);

/* Whether `word` is a likely slip for `right`, and nearer than `*best`, which it then lowers.
 * Start with SIZE_MAX. */
bool is_nearer(const char *word, const char *right, size_t *best);

/* An option's value, or a failure that names the option. */
int64_t parse_count(const char *option, const char *text, int64_t least, int64_t most);
double parse_number(const char *option, const char *text, double least, double most);
/* "30", "1.5s", "200ms", "2m", "1h", in nanoseconds. */
int64_t parse_duration(const char *option, const char *text);

/* Prints to standard output and exits: with 0, unless it could not be written. */
_Noreturn void print_and_exit(const char *text);

#endif

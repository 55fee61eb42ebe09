/* The entry points of the command and of its subcommands. Each returns the exit status. */
#ifndef STW_SUBCOMMANDS_H
#define STW_SUBCOMMANDS_H

#include <stdbool.h>

/* Takes the whole command line. */
int command_main(int argc, char **argv);

/* These get their own name in argv[0]. */
int run_main(int argc, char **argv);
int script_main(int argc, char **argv);
int bench_main(int argc, char **argv);
int report_main(int argc, char **argv);
int compare_main(int argc, char **argv);
int clocks_main(int argc, char **argv);

/* Whether argv[0] asks stepwatch to act as GNU time, which has no subcommands. */
bool is_called_time(const char *program);

/* As refuse_command(), but suggests a subcommand or an option that the word may be a typo for. */
int refuse_first_word(const char *word, int error);

#endif

/* -S takes a shell in hyperfine 1, and no value in hyperfine 2. */
#ifndef STW_BENCH_SHELL_FLAG_H
#define STW_BENCH_SHELL_FLAG_H

#include <stdbool.h>

/* Whether the argument that follows -S is a shell, rather than one of several commands. Fails if it
 * could be either. */
bool is_shell_argument(const char *argument);

#endif

/* A command line as the words that a POSIX shell would make of it. */
#ifndef STW_BENCH_WORDS_H
#define STW_BENCH_WORDS_H

#include <stdbool.h>
#include <stddef.h>

struct words {
    char **list; /* ends with NULL */
    size_t count;
    bool needs_shell; /* a shell might do more than run these words */
    bool unclosed;    /* a quote is still open at the end */
    char stray;       /* an unquoted <, > or |, or 0 */
};

/* Takes quotes and backslashes off, and expands nothing. */
struct words words_split(const char *line);

void words_add(struct words *words, const char *word);
void words_clear(struct words *words);

#endif

#include "config.h"

#include <string.h>

#include "base/list.h"
#include "bench/shell_flag.h"
#include "bench/words.h"
#include "util/cli.h"

/* The program's name counts without its directory, version and .exe. */
static bool is_shell_name(const char *path)
{
    static const char *const names[] = {"sh",  "ash",  "bash", "csh",    "dash",  "elvish", "fish",
                                        "ksh", "mksh", "oksh", "osh",    "posh",  "pwsh",   "tcsh",
                                        "cmd", "nu",   "rc",   "python", "xonsh", "yash",   "zsh"};
    const char *name = path + strlen(path);

    while (name > path && !strchr("/\\", name[-1]))
        name--;

    size_t length = strcspn(name, "-.0123456789");

    for (size_t i = 0; i < STW_COUNT(names); i++)
        if (strlen(names[i]) == length && strncmp(name, names[i], length) == 0)
            return true;
    return strstr(name, "shell") != NULL;
}

/* Whether the words from `first` on are options that leave room for -c and a command line. */
static bool are_options(const struct words *words, size_t first)
{
    for (size_t i = first; i < words->count; i++) {
        const char *word = words->list[i];

        if (!*word || !strchr("-+", *word) || strcmp(word, "-c") == 0)
            return false;
        /* As in -o pipefail. */
        i += word[1] != '-' && strchr("oO", word[strlen(word) - 1]);
    }
    return true;
}

bool is_shell_argument(const char *argument)
{
    struct words words = words_split(argument);
    bool plain = words.count && !words.needs_shell;
    bool shell = strcmp(argument, "default") == 0 || strcmp(argument, "none") == 0;

    for (size_t i = 0; plain && i < words.count; i++)
        shell = shell || (is_shell_name(words.list[i]) && are_options(&words, i + 1));

    bool unclear = plain && !shell && are_options(&words, 1);

    words_clear(&words);
    if (unclear)
        fail("is '%s' after -S a shell or a command? Write --shell for -S if it is a shell, and "
             "--shell=default if it is not",
             argument);
    return shell;
}
